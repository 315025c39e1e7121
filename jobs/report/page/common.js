'use strict';
// What the pages of a run and of a plan share. Text enters a page only as text nodes.

const report = JSON.parse(document.getElementById('report').textContent);

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.flat().filter(child => child));
  return made;
}

const colour = name => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
const sum = values => values.reduce((total, value) => total + value, 0);

/** Three significant digits, or every digit before the point. */
function number(value) {
  if (value === null || value === undefined) return '–';
  const digits = value < 100 ? {maximumSignificantDigits: 3} : {maximumFractionDigits: 0};
  return value.toLocaleString('en-US', {...digits, roundingMode: 'halfEven'});
}

/** Rounded down, so that a share just short of a goal never reads as the goal. */
const percent = share => `${Math.floor(share * 1000 + 1e-9) / 10}%`;
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? '' : 's'}`;
const listed = items => new Intl.ListFormat('en-GB').format(items);

const timeUnits = [['d', 86400e3], ['h', 3600e3], ['min', 60e3], ['s', 1e3], ['ms', 1]];
const unitFor = ms => timeUnits.find(([name, size]) => ms >= (name === 's' ? 1 : 3) * size) ?? timeUnits.at(-1);

function duration(ms) {
  if (ms === null || ms === undefined) return '–';
  const [name, size] = unitFor(ms);
  return `${number(ms / size)}\u00a0${name}`;
}

/** A value of a topology, as YAML has it on one line. */
function written(value) {
  if (value === null || typeof value !== 'object') return `${value}`;
  if (Array.isArray(value)) return `[${value.map(written).join(', ')}]`;
  return `{${Object.entries(value).map(([key, item]) => `${key}: ${written(item)}`).join(', ')}}`;
}

const note = (...text) => element('p', 'note', ...text);
const caution = (...text) => element('p', 'caution', ...text);
const card = (title, remark, ...body) => element('div', 'card', title && element('h3', '', title), remark && note(remark), ...body);
const section = (title, ...cards) => element('section', '', element('h2', '', title), element('div', 'cards', ...cards));

function wide(made) {
  made.classList.add('wide');
  return made;
}

/** A row of [label, value] pairs. */
function figures(pairs) {
  return element('div', 'figures', pairs.map(([label, value]) =>
    element('div', 'card', element('span', 'note', label), element('strong', '', value))));
}

/** A column has a `title`, the `value` of a row and, if that is a number, a function to `show` it; or one that makes the row's `cell`. */
function table(columns, rows, {isSortable = false} = {}) {
  const alignment = column => (column.show ? 'number' : '');
  const lines = rows.map(row => ({
    row,
    line: element('tr', '', columns.map(column =>
      element('td', alignment(column), column.cell?.(row) ?? (column.show ?? (value => value))(column.value(row))))),
  }));
  const body = element('tbody', '');
  const fill = ordered => ordered.forEach(({line}) => body.append(line));
  const collator = new Intl.Collator('en', {numeric: true});
  const sortBy = (column, head) => {
    const sign = head.ariaSort === 'ascending' ? -1 : 1;
    for (const other of heads) other.ariaSort = null;
    head.ariaSort = sign > 0 ? 'ascending' : 'descending';
    fill([...lines].sort((first, second) => {
      const [a, b] = [column.value(first.row), column.value(second.row)];
      if (a === null || b === null) return (a === null) - (b === null);
      return sign * (column.show ? a - b : collator.compare(a, b));
    }));
  };
  const heads = columns.map(column => {
    const head = element('th', alignment(column), isSortable ? element('button', '', column.title) : column.title);
    if (isSortable) head.addEventListener('click', () => sortBy(column, head));
    return head;
  });
  fill(lines);
  return element('table', '', element('thead', '', element('tr', '', heads)), body);
}

// A chart takes its size from the page, so it is drawn once the page is laid out.
const undrawn = [];

function plot(description, config, heightPx = 210) {
  const canvas = element('canvas', '');
  canvas.setAttribute('role', 'img');
  canvas.ariaLabel = description;
  const frame = element('div', 'plot', canvas);
  frame.style.height = `${heightPx}px`;
  undrawn.push(() => new Chart(canvas, config));
  return frame;
}

function line(label, colourName, data, more = {}) {
  const ink = colour(colourName);
  return {label, data, borderColor: ink, backgroundColor: ink, borderWidth: 1.8, clip: false, showLine: true, pointRadius: data.length === 1 ? 3 : 0, ...more};
}

const guide = (label, colourName, from, to) => line(label, colourName, [from, to], {borderDash: [5, 4], borderWidth: 1.3, isGuide: true});

function axis(title, more = {}) {
  return {type: 'linear', title: {display: Boolean(title), text: title}, ...more, ticks: {maxTicksLimit: 7, maxRotation: 0, ...more.ticks}};
}

const levelMeanings = {
  measured: 'There are measured runs of this model family, GPU, engine and kind of layout.',
  similar: 'There are measured runs that are like this one, but none that match it.',
  extrapolated: 'No measured run is close to this one. Benchmark it before you rely on it.',
};

/** How sure a run or a candidate is. `more` has further rows of [label, prediction, range, show]. */
function surenessSection(result, outputThroughput, ...more) {
  const {expected_range: ranges, evidence} = result;
  const rows = [
    ...more,
    ['Mean TTFT', result.mean_ttft_ms, ranges.mean_ttft_ms, duration],
    ['Mean TPOT', result.mean_tpot_ms, ranges.mean_tpot_ms, duration],
    ['Output tokens/s', outputThroughput, ranges.output_throughput, number],
  ].filter(([, , range]) => range);
  const asText = text => text;
  return section('How sure this is',
    card('Expected range', 'Where four real runs in five would fall', table([
      {title: '', value: ([label]) => label},
      {title: 'Low', value: ([, , [low], shown]) => shown(low), show: asText},
      {title: 'Simulated', value: ([, predicted, , shown]) => shown(predicted), show: asText},
      {title: 'High', value: ([, , [, high], shown]) => shown(high), show: asText},
    ], rows)),
    card(`Evidence: ${evidence.level}`, levelMeanings[evidence.level], element('p', '', `Nearest: ${evidence.nearest}`),
      evidence.unmodelled.length > 0 && element('p', '', `Not modelled: ${evidence.unmodelled.join(', ')}`)));
}

const questionSection = lines =>
  section('What was simulated', wide(card('', '', element('pre', '', `${lines}traffic: ${written(report.traffic)}`))));

function show(subject, answer, ...parts) {
  document.title = `${subject} – Orrery`;
  document.querySelector('main').replaceChildren(
    note(`Orrery · ${subject}`), element('h1', '', answer), ...parts.flat().filter(part => part),
    element('footer', 'note', `Simulated by Orrery ${report.version}, not measured. Charts by Chart.js, under the MIT licence.`));
  Object.assign(Chart.defaults, {animation: false, maintainAspectRatio: false, locale: 'en-US', color: colour('faint'), borderColor: colour('rule')});
  Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
  Object.assign(Chart.defaults.plugins.legend, {align: 'end'});
  Object.assign(Chart.defaults.plugins.legend.labels, {boxWidth: 10, boxHeight: 10});
  for (const draw of undrawn) draw();
}
