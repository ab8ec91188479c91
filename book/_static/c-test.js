// Lets the reader fill in a C-test that `ctestlab.chapter.show_ctest` printed, and marks it.
document.addEventListener("DOMContentLoaded", () => {
  for (const test of document.querySelectorAll(".c-test")) {
    const fields = [...test.querySelectorAll(".blank")].map((blank, index) => {
      const field = document.createElement("input");
      Object.assign(field, { autocapitalize: "none", autocomplete: "off", spellcheck: false });
      field.ariaLabel = `Gap ${index + 1}, after ${blank.previousSibling.textContent}`;
      field.placeholder = blank.textContent;
      field.style.width = `${blank.textContent.length + 1}ch`;
      field.answers = JSON.parse(blank.dataset.answers);
      blank.replaceWith(field);
      return field;
    });
    const button = document.createElement("button");
    const result = document.createElement("output");
    button.textContent = "Mark my answers";
    button.onclick = () => {
      let score = 0;
      for (const field of fields) {
        const right = field.answers.includes(field.value.trim().toLowerCase().replace(/[’‘]/g, "'"));
        field.ariaInvalid = String(!right);
        score += right;
      }
      result.textContent = JSON.parse(test.dataset.readings)[score];
    };
    test.append(button, result);
  }
});
