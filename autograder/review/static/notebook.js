// A student's notebook: finding a cell, and commenting on a line.

import "./site.js";

// It scrolls without following the link, so that Back still leaves the page.
function find(link) {
  const cell = document.getElementById(link.hash.slice(1));
  document.querySelector(".cell.found")?.classList.remove("found");
  cell?.classList.add("found");
  cell?.scrollIntoView({ block: "nearest" });
}

function commentOn(line) {
  const box = line.closest(".code").querySelector(".new-comment");
  line.after(box);
  box.open = true;
  box.querySelector("[name=line]").value = line.dataset.line;
  box.querySelector("textarea").focus();
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("[data-find]");
  if (link) {
    event.preventDefault();
    find(link);
  }
  if (event.target.matches(".commentable .line")) commentOn(event.target);
});

document.addEventListener("keydown", (event) => {
  const isEnter = event.key === "Enter" && !event.shiftKey && !event.isComposing;
  if (!isEnter || !event.target.matches(".remark textarea")) return;
  event.preventDefault();
  event.target.form.requestSubmit();
});
