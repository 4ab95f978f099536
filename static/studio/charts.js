// Draws each .plot from the JSON beside its canvas, in the colours of the admin's theme.
function draw(plot) {
  const { shape, axis, names, series } = JSON.parse(plot.querySelector("script").textContent);
  const style = getComputedStyle(plot);
  const colour = (name) => style.getPropertyValue(name).trim();
  const [first, second, text] = ["--series-1", "--series-2", "--body-quiet-color"].map(colour);
  const line = shape === "line", sideways = shape === "bars";
  const looks = line
    ? [
        { borderColor: first, backgroundColor: `${first}26`, fill: true, borderWidth: 2.5 },
        { borderColor: text, backgroundColor: "transparent", borderDash: [5, 5], borderWidth: 1 },
      ]
    : [{ backgroundColor: first }, { backgroundColor: second }];
  const shorten = (index) => (names[index].length > 24 ? `${names[index].slice(0, 23)}…` : names[index]);
  const categories = {
    stacked: !line,
    grid: { display: false },
    title: { display: shape === "columns", text: axis, color: text },
    ticks: { color: text, callback: shorten, autoSkip: !sideways, ...(line && { maxRotation: 0, maxTicksLimit: 8 }) },
  };
  const values = {
    stacked: !line,
    beginAtZero: true,
    border: { display: false },
    grid: { color: colour("--hairline-color") },
    title: { display: series.length === 1, text: series[0][0], color: text },
    ticks: { color: text, precision: 0, maxTicksLimit: 6 },
  };
  const canvas = plot.querySelector("canvas");
  Chart.getChart(canvas)?.destroy();
  Chart.defaults.font.family = style.fontFamily;
  new Chart(canvas, {
    type: line ? "line" : "bar",
    data: { labels: names, datasets: series.map(([label, data], n) => ({ label, data, ...looks[n] })) },
    options: {
      animation: false,
      maintainAspectRatio: false,
      indexAxis: sideways ? "y" : "x",
      interaction: { mode: "index", intersect: false, axis: sideways ? "y" : "x" },
      datasets: { bar: { borderRadius: 3, maxBarThickness: sideways ? 26 : 56 }, line: { pointRadius: 0 } },
      scales: sideways ? { x: values, y: categories } : { x: categories, y: values },
      plugins: { legend: { display: series.length > 1, align: "end", labels: { color: text, boxWidth: 12 } } },
    },
  });
}

const drawAll = () => document.querySelectorAll(".plot").forEach(draw);
drawAll();
new MutationObserver(drawAll).observe(document.documentElement, { attributeFilter: ["data-theme"] });
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawAll);
