// Marks the rows that the followed link stands for, and makes sure that they are seen.
function showEvidence() {
  const anchor = location.hash.slice(1), target = document.getElementById(anchor);
  target?.closest("details")?.setAttribute("open", "");
  for (const listing of listings) {
    const isEvidence = row => row.dataset.evidence?.split(" ").includes(anchor) ?? false;
    const marked = listing.rows.filter(row => row.classList.toggle("marked", isEvidence(row)));
    if (marked.length)
      listing.reveal(marked);
  }
  target?.scrollIntoView();
  if (target?.tagName !== "SECTION")
    document.querySelector(".marked")?.scrollIntoView({block: "nearest"});
}

addEventListener("hashchange", showEvidence);
// A link that is followed again changes no hash.
for (const link of document.querySelectorAll("a[href^='#']"))
  link.addEventListener("click", () => link.hash === location.hash && setTimeout(showEvidence));
showEvidence();
