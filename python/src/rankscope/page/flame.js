// Plotly hides a name that does not fit its box. This shortens it instead, again after each zoom.
function fitNames(figure) {
  const LETTER_WIDTH = 6.6, FEWEST_LETTERS = 6;
  const graphs = figure.data.filter(trace => trace.type === "icicle");
  const labels = graphs.map(({meta: {names, times}, level}) => names.map((name, box) => {
    const share = Math.min(times[box] / times[level || 0], 1);
    const room = Math.floor((share * figure.clientWidth - 8) / LETTER_WIDTH);
    const letters = name.match(/&[#\w]+;|./gu) ?? [];
    return letters.length <= room || room < FEWEST_LETTERS ? name : letters.slice(0, room - 2).join("") + "…";
  }));
  Plotly.restyle(figure, {labels}, [...graphs.keys()]);
}

const flame = document.getElementById("figure-flame");
if (flame) {
  fitNames(flame);
  flame.on("plotly_animated", () => fitNames(flame));
}
