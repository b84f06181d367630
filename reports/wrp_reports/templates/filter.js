"use strict";
const form = document.getElementById("filter");

function filterWorkloads() {
    const [name, status, mode] = ["name", "status", "mode"].map((id) => form.elements[`filter-${id}`].value);
    const rows = [...document.getElementById("workloads").rows];
    for (const row of rows) {
        const [heading, ...cells] = row.cells;
        const chosen = mode ? [cells[mode - 1]] : cells;
        const hasName = heading.textContent.toLowerCase().includes(name.trim().toLowerCase());
        row.hidden = !hasName || !chosen.some((cell) => (status ? cell.className === status : cell.className));
    }
    const shown = rows.filter((row) => !row.hidden).length;
    form.elements["filter-count"].value = `${shown} of ${rows.length} workloads`;
}

if (form) {
    form.hidden = false;
    form.addEventListener("input", filterWorkloads);
    form.addEventListener("submit", (event) => event.preventDefault());
    filterWorkloads();
}

// Not every browser opens the list for a link that leads into it.
document.addEventListener("click", (event) => {
    if (event.target.closest("td.skip a")) document.getElementById("skips").open = true;
});
