// Runs before the page is drawn, so that a chosen theme never flashes the other.
{
  const root = document.documentElement;
  root.dataset.theme = localStorage.getItem("whyso-theme") ?? "";
  document.addEventListener("click", (event) => {
    if (!event.target.closest("#theme")) return;
    const usual = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const next = (root.dataset.theme || usual) === "dark" ? "light" : "dark";
    root.dataset.theme = next === usual ? "" : next;
    localStorage.setItem("whyso-theme", root.dataset.theme);
  });
}
