'use strict';
// What the pages of a plan and of a frontier share.

const {plan} = report;
const machineColours = ['blue', 'orange', 'teal', 'purple', 'pink', 'good', 'bad'];
const capitalised = text => text.replace(/^./, first => first.toUpperCase());

function groupedBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return [...groups.values()];
}

/** Under each curve, the band in which real runs are likely to fall. */
const rangeBands = {
  id: 'rangeBands',
  beforeDatasetsDraw(chart) {
    const {ctx, chartArea: area, scales} = chart;
    const corner = (x, y) => [scales.x.getPixelForValue(x), scales.y.getPixelForValue(y)];
    ctx.save();
    ctx.beginPath();
    ctx.rect(area.left, area.top, area.width, area.height);
    ctx.clip();
    ctx.globalAlpha = 0.13;
    chart.data.datasets.forEach(({isCurve, data, borderColor}, index) => {
      if (!isCurve || !chart.isDatasetVisible(index)) return;
      // Each point's range is a box, and the band is what those cover as one slides into the next.
      const boxOf = ({xRange: [left, right], yRange: [low, high]}) =>
        [corner(left, low), corner(left, high), corner(right, high), corner(right, low)];
      ctx.beginPath();
      data.map(boxOf).forEach((box, place, boxes) => {
        const next = boxes[place + 1] ?? box;
        for (const shape of [box, ...box.map((from, side) => [from, box[(side + 1) % 4], next[(side + 1) % 4], next[side]])]) {
          // Shapes that turn the same way add up, and do not cancel.
          const turn = sum(shape.map(([x, y], side) => x * shape[(side + 1) % 4][1] - y * shape[(side + 1) % 4][0]));
          (turn > 0 ? shape : [...shape].reverse()).forEach(([x, y], side) => (side === 0 ? ctx.moveTo(x, y) : ctx.lineTo(x, y)));
        }
      });
      ctx.fillStyle = borderColor;
      ctx.fill();
    });
    ctx.restore();
  },
};

/** Names each curve's machine, and then as many of its layouts as have room. */
const curveLabels = {
  id: 'curveLabels',
  afterDatasetsDraw(chart) {
    const {ctx, chartArea: area} = chart;
    const curves = chart.data.datasets.map((dataset, index) => ({...dataset, index, dots: chart.getDatasetMeta(index).data}))
      .filter(({isCurve, index}) => isCurve && chart.isDatasetVisible(index));
    const taken = curves.flatMap(({dots}) => dots.flatMap((dot, place) => {
      const next = dots[place + 1] ?? dot;
      const steps = Math.ceil(Math.hypot(next.x - dot.x, next.y - dot.y) / 6) || 1;
      return Array.from({length: steps}, (_, step) =>
        ({left: dot.x + (next.x - dot.x) * step / steps - 2, top: dot.y + (next.y - dot.y) * step / steps - 2, width: 4, height: 4}));
    }));
    const overlap = (a, b) => a.left < b.left + b.width && b.left < a.left + a.width && a.top < b.top + b.height && b.top < a.top + a.height;
    const write = (text, {x, y}, ink, font) => {
      ctx.font = `${font} ${Chart.defaults.font.family}`;
      const {width} = ctx.measureText(text);
      const box = [[x + 5, y - 19], [x - 5 - width, y + 4], [x - 5 - width, y - 19], [x + 5, y + 4]]
        .map(([left, top]) => ({left, top, width, height: 15}))
        .find(each => each.left >= area.left && each.left + width <= area.right && each.top >= area.top &&
          each.top + each.height <= area.bottom && !taken.some(other => overlap(each, other)));
      if (box) {
        ctx.fillStyle = ink;
        ctx.fillText(text, box.left, box.top + 2);
        taken.push({left: box.left - 8, top: box.top - 6, width: width + 16, height: 27});
        chart.labelsWritten.push(text);
      }
      return Boolean(box);
    };
    chart.labelsWritten = [];
    ctx.save();
    Object.assign(ctx, {textAlign: 'left', textBaseline: 'top'});
    for (const {label, dots, borderColor} of curves) dots.some(dot => write(label, dot, borderColor, 'bold 13px'));
    for (const {data, dots, borderColor} of curves) {
      const named = new Set();
      data.forEach(({item: {layout}}, place) => {
        if (!named.has(layout) && write(layout, dots[place], borderColor, '11px')) named.add(layout);
      });
    }
    ctx.restore();
  },
};

/**
 * A curve for each machine, of some figure against the speed for a user. A point has `x`, `y`, their
 * ranges, and its `item`: a candidate, or a point of the frontier.
 */
function machineChart(title, points, {yAxis = {beginAtZero: true}, more = [], describe}) {
  const datasets = groupedBy(points, ({item}) => item.machine).map((curve, place) =>
    line(curve[0].item.machine, machineColours[place % machineColours.length], curve.sort((a, b) => a.x - b.x),
      {isCurve: true, pointRadius: points.length > 20 ? 2 : 4}));
  const label = ({raw: {x, y, yRange, item}}) => [
    `${item.machine}: ${item.layout}`,
    `${title}: ${number(y)}, likely ${yRange.map(number).join(' to ')}`,
    `${number(x)} tokens/s for a user`,
    describe(item),
  ];
  return plot(`${title} against tokens/s for a user`, {
    type: 'scatter',
    data: {datasets: [...datasets, ...more]},
    plugins: [rangeBands, curveLabels],
    options: {
      interaction: {mode: 'nearest', intersect: false},
      scales: {
        x: axis('Tokens/s for a user', {beginAtZero: true, suggestedMax: Math.max(...points.map(({xRange}) => xRange[1]))}),
        y: axis(title, {suggestedMax: Math.max(...points.map(({yRange}) => yRange[1])), ...yAxis}),
      },
      plugins: {tooltip: {displayColors: false, filter: (item, place) => place === 0, callbacks: {label}}},
    },
  }, 440);
}

const layoutText = layout => element('span', 'layout', layout);

/** A layout's name, which opens to its settings and the keys that `--set` takes. */
function layoutDetails({layout, set}) {
  const keys = Object.entries(set).map(([key, value]) => `${key}: ${written(value)}`).join('\n');
  return keys ? element('details', '', element('summary', '', layout), element('pre', '', keys)) : layoutText(layout);
}

/** A table of candidates or points, with those of the `measures` that any has: [title, key, show]. */
function layoutTable(items, first, measures, last) {
  const layouts = new Map(items.map(item => [item, layoutDetails(item)]));
  return element('div', 'scrolled', table([
    ...first,
    {title: 'Layout', value: item => item.layout, cell: item => layouts.get(item)},
    ...measures.filter(([, key]) => items.some(item => item[key] !== null))
      .map(([title, key, shown = number]) => ({title, value: item => item[key], show: shown})),
    {title: 'Evidence', value: item => item.evidence.level},
    ...last,
    ...(items.some(item => item.settings) ? [{title: 'Settings', value: item => item.settings, cell: item => element('div', 'settings', item.settings)}] : []),
  ], items, {isSortable: true}));
}

/** Candidates that were ruled out in the same words stand together. */
function ruledOutSection() {
  const name = ({layout, settings}) => (settings ? `${layout} (${settings})` : layout);
  const who = group => (group.length === 1 ? name(group[0])
    : element('details', '', element('summary', '', counted(group.length, 'candidate')), group.map(each => element('div', '', name(each)))));
  return plan.ruled_out.length > 0 && section(`${counted(plan.ruled_out.length, 'candidate')} ruled out`,
    wide(card('', '', element('div', 'scrolled', table([
      {title: 'Reason', value: ([first]) => first.reason.replace('slo', 'SLO').replace('gpu', 'GPU').replaceAll('_', '\u00a0')},
      {title: 'Layout', value: who},
      {title: 'Detail', value: ([first]) => first.detail},
    ], groupedBy(plan.ruled_out, candidate => candidate.detail))))));
}

const planQuestion = () => questionSection(Object.keys(report.slo).length > 0 ? `slo: ${written(report.slo)}\n` : '');
