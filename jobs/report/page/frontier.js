// The page of `orrery plan --frontier`. It follows plan_parts.js.

const points = plan.frontier;
const curves = groupedBy(points, point => point.machine);
const hasCosts = points.some(point => point.cost_per_million_output_tokens !== null);

function chartCard(title, remark, valueOf, rangeOf, yAxis) {
  const plotted = points.map(item =>
    ({x: item.tokens_per_s_per_user, xRange: item.tokens_per_s_per_user_range, y: valueOf(item), yRange: rangeOf(item), item}));
  const describe = point => `${counted(point.gpus, 'GPU')}, ${counted(point.concurrency, 'client')}, median TTFT ${duration(point.median_ttft_ms)}`;
  return wide(card('', remark, machineChart(title, plotted, {yAxis, describe})));
}

const throughputCard = () => chartCard('Output tokens/s/GPU',
  'Every point is a simulated run. Four real runs in five would fall in the band around a curve.',
  point => point.output_throughput_per_gpu, point => point.output_throughput_per_gpu_range);

function costCard() {
  const costOf = point => point.cost_per_million_output_tokens;
  const rangeOf = point => point.output_throughput_per_gpu_range.map(end => costOf(point) * point.output_throughput_per_gpu / end).reverse();
  const callback = value => (/^[0.]*[125]0*$/.test(`${+value.toPrecision(6)}`) ? number(value) : null);
  return chartCard('Cost of a million output tokens', 'With every GPU busy all the time.', costOf, rangeOf,
    {type: 'logarithmic', min: 0.8 * Math.min(...points.map(point => rangeOf(point)[0])), ticks: {callback, maxTicksLimit: 30}});
}

/** The best of each machine at some round speeds. */
function comparisonCard() {
  const speeds = points.map(point => point.tokens_per_s_per_user);
  const round = [1, 10, 100, 1000, 10000].flatMap(decade => [1, 2, 3, 5, 7.5].map(step => step * decade));
  const rows = round.filter((speed, place) => !(round[place + 1] <= Math.min(...speeds)) && speed <= Math.max(...speeds));
  const cell = curve => speed => {
    const best = curve.find(point => point.tokens_per_s_per_user >= speed);
    const cost = hasCosts && best && ` at ${number(best.cost_per_million_output_tokens)}`;
    return best ? element('div', '', element('strong', '', number(best.output_throughput_per_gpu)), cost, element('div', 'note', best.layout)) : '–';
  };
  return wide(card('', `The most output tokens/s/GPU${hasCosts ? ', at what cost for a million,' : ''} and the layout that gives it`, table([
    {title: 'Tokens/s for a user, at least', value: speed => number(speed)},
    ...curves.map(curve => ({title: curve[0].machine, value: cell(curve)})),
  ], rows)));
}

function curveCard(curve) {
  const [nearest] = groupedBy(curve, point => point.evidence.nearest).sort((a, b) => b.length - a.length);
  return wide(card(`${curve[0].machine}: ${counted(curve.length, 'point')}`, `Nearest to most of them: ${nearest[0].evidence.nearest}`, layoutTable(curve, [
    {title: 'Tokens/s for a user', value: point => point.tokens_per_s_per_user, show: number},
    {title: 'Tokens/s per GPU', value: point => point.output_throughput_per_gpu, show: number},
  ], [
    ['Cost of a million tokens', 'cost_per_million_output_tokens'], ['GPUs', 'gpus'], ['Clients', 'concurrency'],
    ['Median TTFT', 'median_ttft_ms', duration], ['Within the SLO', 'slo_attainment', percent],
  ], [])));
}

show(report.file ?? points[0]?.evidence.traits?.model ?? 'Frontier', plan.answer,
  !plan.complete && caution('The plan was interrupted, so better points may be missing.'),
  points.some(point => !point.admissible) && caution('Some points’ cost is not admissible: a better source declined to price their steps. Take those as rough estimates.'),
  points.length > 0 ? [
    section('Throughput against speed', throughputCard()),
    hasCosts && section('Cost against speed', costCard()),
    section('Machine by machine', comparisonCard()),
    section('Every point', wide(note(`From ${counted(plan.points_simulated, 'run')} among ${counted(plan.layouts_estimated, 'layout')}. Open a layout for the keys that repeat its run.`)), curves.map(curveCard)),
  ] : [],
  ruledOutSection(), planQuestion());
