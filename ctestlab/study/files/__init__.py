"""From a folder, a workbook or a text file to tables whose every cell is text."""
