// Plotly hides a name that does not fit its box. This shortens it instead, again after each zoom.
function fitNames(figure) {
  const LETTER_WIDTH = 6.6, FEWEST_LETTERS = 6;
  const graphs = figure.data.filter(trace => trace.meta?.names);
  const labels = graphs.map(({meta: {names, times}, level, domain}) => names.map((name, box) => {
    const [left, right] = domain?.x ?? [0, 1];
    const share = Math.min(times[box] / times[level || 0], 1) * (right - left);
    const room = Math.floor((share * figure.clientWidth - 8) / LETTER_WIDTH);
    const letters = name.match(/&[#\w]+;|./gu) ?? [];
    return letters.length <= room || room < FEWEST_LETTERS ? name : letters.slice(0, room - 2).join("") + "…";
  }));
  Plotly.restyle(figure, {labels}, [...graphs.keys()]);
}

function draw(figure, {data, layout}) {
  Plotly.newPlot(figure, data, layout, {responsive: true, displaylogo: false, modeBarButtons: [["toImage", "resetViews"]]});
  if (data.some(trace => trace.meta?.names)) {
    fitNames(figure);
    figure.on("plotly_animated", () => fitNames(figure));
  }
}
