"use strict";
const byId = (id) => document.getElementById(id);
const body = document.querySelector("#loops tbody");
const headings = [...document.querySelectorAll("#loops th")];
const rows = [...body.rows];
const sections = [...document.querySelectorAll("section")];
const find = byId("find");
const show = byId("show");

function sortBy(heading) {
  const before = heading.getAttribute("aria-sort");
  const order = before ? (before === "ascending" ? "descending" : "ascending") : heading.dataset.first ?? "ascending";
  headings.forEach((other) => other.removeAttribute("aria-sort"));
  heading.setAttribute("aria-sort", order);
  const collator = new Intl.Collator("en", { numeric: true });
  const sign = order === "ascending" ? 1 : -1;
  const cells = rows.map((row) => row.cells[heading.cellIndex]);
  cells.sort((a, b) => sign * (a.dataset.key ? a.dataset.key - b.dataset.key : collator.compare(a.textContent, b.textContent)));
  body.replaceChildren(...cells.map((cell) => cell.parentNode));
}

function filter() {
  const words = find.value.toLowerCase().split(/\s+/);
  const matches = (element, text) =>
    (show.value === "all" || show.value in element.dataset) && words.every((word) => text.toLowerCase().includes(word));
  const wanted = new Set();
  for (const row of rows) {
    const loop = byId(row.dataset.loop);
    row.hidden = !matches(row, row.textContent + loop.firstElementChild.textContent);
    if (!row.hidden) wanted.add(loop.closest("section"));
  }
  for (const section of sections) {
    section.hidden = section.querySelector("article") ? !wanted.has(section) : !matches(section, section.firstElementChild.textContent);
  }
  byId("count").value = rows.filter((row) => !row.hidden).length + " of " + rows.length;
}

function stepInTable(row, step) {
  const shown = [...body.rows].filter((other) => !other.hidden);
  shown[shown.indexOf(row) + step]?.querySelector("a").focus();
}

function isInView(element) {
  const box = element.getBoundingClientRect();
  return box.bottom > 1 && box.top < innerHeight;
}

function currentSection() {
  const focused = document.activeElement.closest("section");
  return focused && isInView(focused) ? focused : sections.find((s) => !s.hidden && isInView(s) && s.getBoundingClientRect().top < 2);
}

function stepInSections(step) {
  const shown = sections.filter((section) => !section.hidden);
  const next = shown[shown.indexOf(currentSection()) + step];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView();
}

function unfold(event) {
  const loop = byId(event.target.closest("tr")?.dataset.loop);
  loop?.closest("details")?.setAttribute("open", "");
}

function returnToTable() {
  const loop = document.activeElement.closest("article") ?? currentSection()?.querySelector("article");
  const row = [loop && byId("row-" + loop.id), ...body.rows].find((other) => other && !other.hidden);
  scrollTo(0, 0);
  row?.querySelector("a").focus();
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target === show) return;
  const row = event.target.closest("#loops tbody tr");
  const step = { j: 1, k: -1, ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.target === find) {
    if (event.key !== "Enter" && event.key !== "ArrowDown") return;
    stepInTable(null, 1);
  } else if (step && row) {
    stepInTable(row, step);
  } else if (event.key === "j" || event.key === "k") {
    stepInSections(step);
  } else if (event.key === "t") {
    returnToTable();
  } else if (event.key === "/") {
    find.focus();
  } else {
    return;
  }
  event.preventDefault();
}

function onChart(event) {
  const loop = byId(event.currentTarget.hash.slice(1));
  if (loop.closest("section").hidden) {
    [find.value, show.value] = ["", "all"];
    filter();
  }
  loop.closest("details")?.setAttribute("open", "");
}

function onBack(event) {
  const row = byId(event.currentTarget.hash.slice(1));
  if (row.hidden) {
    [find.value, show.value] = ["", "all"];
    filter();
  }
  event.preventDefault();
  scrollTo(0, 0);
  row.querySelector("a").focus();
}

headings.forEach((heading) => heading.addEventListener("click", () => sortBy(heading)));
document.querySelectorAll(".back").forEach((link) => link.addEventListener("click", onBack));
document.querySelectorAll("#times a").forEach((link) => link.addEventListener("click", onChart));
body.addEventListener("click", unfold);
byId("filters").addEventListener("input", filter);
document.addEventListener("keydown", onKey);
filter();
