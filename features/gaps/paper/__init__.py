"""The features of Beinborn, Zesch and Gurevych (2014), and a masked language model's, for study."""
