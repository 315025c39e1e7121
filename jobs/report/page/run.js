'use strict';
// The page of `orrery run`.

const {summary, slo, pools, incidents} = report;
const inks = ['blue', 'orange', 'teal', 'purple', 'pink'];
const classes = report.classes.map(each => ({...each, figures: summary.classes[each.name]}));
/** The largest, if there are several. */
const plottedClasses = classes.filter(each => each.curves).map((each, i) => ({...each, ink: inks[i]}));
const shortened = name => (name.length > 20 ? `${name.slice(0, 19)}…` : name);
const requests = summary.completed + summary.failed;

/** A pool that scales, fails, joins or leaves holds fewer GPUs than it has. */
const meanGpus = pool => (summary.duration > 0 ? summary.gpu_hours_by_pool[pool.name] * 3600 / summary.duration : pool.gpus);

function fleetText() {
  const byMachine = new Map();
  for (const pool of pools) byMachine.set(pool.machine, (byMachine.get(pool.machine) ?? 0) + meanGpus(pool));
  const isSteady = pools.every(pool => Math.abs(meanGpus(pool) - pool.gpus) < 1e-6);
  return (isSteady ? '' : 'a mean of ') + listed([...byMachine].map(([machine, count]) => `${number(count)}\u00a0×\u00a0${machine}`));
}

/** Such as "TTFT 500 ms and TPOT 50 ms". */
function boundsText(bounds) {
  const bounded = ['ttft', 'tpot', 'e2el'].filter(metric => bounds[`${metric}_ms`] !== null);
  return listed(bounded.map(metric => `${metric.toUpperCase()}\u00a0${duration(bounds[`${metric}_ms`])}`));
}

const goalText = bounds => `${+(100 * bounds.attainment).toFixed(6)}%`;

function classVerdict() {
  const missed = classes.filter(({figures}) => figures.slo_met === false).map(({name}) => name);
  return missed.length === 0 ? element('strong', 'good', 'meets the SLO of every class')
    : element('strong', 'bad', `misses the SLO of ${missed.length > 3 ? `${missed.length} classes` : listed(missed)}`);
}

function answer() {
  const models = Object.keys(summary.models);
  const subject = models.length > 1 ? `A fleet of ${fleetText()} with ${models.length > 3 ? `${models.length} models` : listed(models)} ` : `${report.model} on ${fleetText()} `;
  if (summary.completed === 0) {
    return [subject, element('strong', 'bad', 'completed no request'), '.'];
  }
  const pace = `${number(summary.request_throughput)} requests a second`;
  if (!slo && summary.slo_met !== null) {
    return [subject, classVerdict(), `, and serves ${pace}.`];
  }
  if (!slo) {
    return [subject, 'serves ', element('strong', '', pace), `, with a median of ${duration(summary.median_ttft_ms)} to the first token`,
      summary.median_tpot_ms === null ? '.' : ` and ${duration(summary.median_tpot_ms)} for each later one.`];
  }
  return [subject, summary.slo_met ? element('strong', 'good', 'meets the SLO') : element('strong', 'bad', 'misses the SLO'),
    `: ${percent(summary.slo_attainment)} of requests are within ${boundsText(slo)} (${goalText(slo)} must be), and it serves ${pace}.`];
}

function cautions() {
  const reasons = Object.entries(summary.failures).map(([reason, count]) => `${number(count)} as ${reason}`);
  const wait = summary.concurrency_wait;
  return [
    !summary.complete && caution('The run did not reach its end. This page covers only the requests that had ended.'),
    summary.failed > 0 && caution(`${number(summary.failed)} of ${counted(requests, 'request')} failed: ${listed(reasons)}. Latencies and throughputs leave them out.`),
    summary.retries > requests / 100 && caution(`${counted(requests, 'request')} took ${number(requests + summary.retries)} attempts. Retries came after ${listed(Object.entries(summary.retries_by_cause).map(([cause, count]) => `${cause} (${number(count)})`))}.`,
      summary.wasted_output_tokens > 0 && ` ${percent(summary.wasted_output_tokens / (summary.wasted_output_tokens + summary.total_output_tokens))} of the output tokens were for attempts that timed out.`),
    wait?.requests > 0 && caution(`${counted(wait.requests, 'request')} waited for the concurrency cap, ${duration(wait.mean_ms)} on average. The latencies below count from the send, and leave that wait out.${summary.slo_met !== null ? ` The SLO counts it: ${number(wait.missed_slo)} missed by that wait alone.` : ''}`),
    wait?.never_sent > 0 && caution(`The concurrency cap kept ${counted(wait.never_sent, 'request')} from being sent at all.${summary.slo_met !== null ? ' Each misses the SLO.' : ''}`),
    summary.cost.admissible === false && caution(`The cost is not admissible: ${percent(summary.cost.refused_second_fraction)} of the time was priced after a better source declined. Take the figures as rough estimates.`),
  ];
}

function bottleneck() {
  if (!summary.limit) return null;
  return element('p', '', element('strong', '', `Limited by ${summary.limit.cause.replaceAll('_', ' ')}.`), ` ${summary.limit.text}`);
}

function headline() {
  const perGpu = summary.gpu_hours > 0 ? summary.total_output_tokens / (3600 * summary.gpu_hours) : null;
  const queried = summary.prefix_cache_queried_tokens;
  return figures([
    ['Requests', number(requests)],
    [report.warmup_s > 0 ? 'Time counted' : 'Simulated time', duration(1000 * summary.duration)],
    ['GPU-hours', number(summary.gpu_hours)],
    ['Output tokens/s/GPU', number(perGpu)],
    ['Prefix cache hits', queried > 0 ? percent(summary.prefix_cache_hit_tokens / queried) : '–'],
    ['Preemptions', number(summary.preemptions)],
  ]);
}

function latencyCard(metric, title) {
  const {ms: values} = report.curves[metric];
  if (values.length === 0) return card(title, 'No request has one.');
  const groups = (plottedClasses.length > 0 ? plottedClasses : [{name: title, ink: 'blue', guideInk: 'bad', slo, curves: report.curves}])
    .map(group => ({...group, curve: group.curves[metric], bound: group.slo?.[`${metric}_ms`] ?? null}))
    .filter(({curve}) => curve.ms.length > 0);
  const bounded = groups.filter(({bound}) => bound !== null);
  const bounds = bounded.map(({bound}) => bound);
  const [least, most] = [Math.min(values[0], ...bounds), Math.max(values.at(-1), ...bounds)];
  const isSpread = least > 0 && most > 20 * least;
  const [unit, size] = isSpread ? ['', 1] : unitFor(most);
  const datasets = groups.map(({name, ink, curve}) =>
    line(shortened(name), ink, [{x: curve.ms[0] / size, y: 0}, ...curve.ms.map((ms, i) => ({x: ms / size, y: 100 * curve.share[i]}))]));
  for (const group of bounded) {
    // A curve that meets the SLO passes above and to the left of this corner.
    const corner = {x: group.bound / size, y: 100 * group.slo.attainment};
    const [label, ink] = [`SLO: ${duration(group.bound)}`, group.guideInk ?? group.ink];
    datasets.push(guide(label, ink, {x: corner.x, y: 0}, corner), guide(label, ink, corner, {x: 1.15 * most / size, y: corner.y}));
  }
  const remark = [['median', 'Median'], ['p90', 'P90'], ['p99', 'P99']].map(([key, label]) => `${label} ${duration(summary[`${key}_${metric}_ms`])}`).join(' · ');
  let verdict = bounded.length > 0 && ' · SLOs are dashed';
  if (slo && bounded.length > 0) {
    const share = 1 - report.over_bound[metric] / summary.completed;
    verdict = element('span', share >= slo.attainment - 1e-12 ? 'good' : 'bad', ` · ${percent(share)} within the SLO’s ${duration(bounds[0])}${metric !== 'tpot' && summary.concurrency_wait?.requests > 0 ? ', with the wait for the cap' : ''}`);
  }
  const x = isSpread
    ? axis('', {type: 'logarithmic', min: least / 1.15, max: 1.15 * most, afterBuildTicks: roundTicks, ticks: {callback: duration}})
    : axis('', {min: 0, max: 1.15 * most / size, ticks: {includeBounds: false, callback: value => `${number(value)} ${unit}`}});
  return card(title, [remark, verdict], plot(`${title}: ${remark}`, {
    type: 'scatter',
    data: {datasets},
    options: {
      interaction: {mode: 'nearest', intersect: false},
      scales: {x, y: axis(metric === 'itl' ? 'Gaps within' : 'Requests within', {min: 0, max: 100, ticks: {stepSize: 25, callback: value => `${value}%`}})},
      plugins: {
        legend: {display: plottedClasses.length > 0, labels: {filter: item => !datasets[item.datasetIndex].isGuide}},
        tooltip: {callbacks: {label: ({raw, dataset}) => (dataset.isGuide ? dataset.label : `${percent(raw.y / 100)} within ${duration(raw.x * size)}`)}},
      },
    },
  }));
}

/** Ticks of a logarithmic axis of milliseconds, at times that read well. */
function roundTicks(scale) {
  const ms = [0.01, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1e3, 3e3, 10e3, 30e3, 120e3, 600e3, 3600e3, 21600e3, 86400e3];
  scale.ticks = ms.filter(value => value >= scale.min && value <= scale.max).map(value => ({value}));
}

const [clockUnit, clockSize] = unitFor(1000 * report.end_s);
const onClock = seconds => 1000 * seconds / clockSize;
const column = (columns, key, scale = 1) => columns.time_s.map((seconds, i) => [seconds, columns[key][i] === null ? null : scale * columns[key][i]]);
const percentAxis = () => axis('', {suggestedMax: 100, ticks: {callback: value => `${value}%`}});

/** An axis for times up to `mostMs`, and what to multiply milliseconds by for it. */
function timeAxis(mostMs, more = {}) {
  const [unit, size] = unitFor(mostMs);
  return [axis('', {...more, ticks: {callback: value => `${number(value)} ${unit}`}}), 1 / size];
}

/** `points` is a list of [seconds, value]. The line breaks where there is no value. */
function overTime(label, colourName, points, more) {
  const hasValue = i => (points[i]?.[1] ?? null) !== null;
  const pointRadius = points.map((_, i) => (hasValue(i - 1) || hasValue(i + 1) ? 0 : 2));
  return line(shortened(label), colourName, points.map(([s, y]) => ({x: onClock(s), y})), {pointRadius, ...more});
}

/** Shades the warm-up, and the times at which some replica is lost or slow. */
const shading = {
  id: 'shading',
  beforeDatasetsDraw({ctx, chartArea: area, scales: {x}}) {
    const lost = incidents.listed.filter(each => each.slowdown === null);
    const slow = incidents.listed.filter(each => each.slowdown !== null);
    ctx.save();
    for (const [ink, spans] of [['faint', report.warmup_s > 0 ? [{from_s: 0, until_s: report.warmup_s}] : []], ['bad', lost], ['orange', slow]]) {
      ctx.beginPath();
      for (const span of spans) {
        const [left, right] = [span.from_s, Math.min(span.until_s ?? Infinity, report.end_s)].map(s => x.getPixelForValue(onClock(s)));
        ctx.rect(left, area.top, Math.max(right - left, 2), area.height);
      }
      Object.assign(ctx, {fillStyle: colour(ink), globalAlpha: 0.14}).fill();
    }
    ctx.restore();
  },
};

function timeCard(title, remark, y, datasets) {
  if (datasets.every(({data}) => data.every(({y: value}) => value === null))) return card(title, 'The run has no samples of this.');
  return card(title, remark, plot(title, {
    type: 'scatter',
    data: {datasets},
    plugins: [shading],
    options: {
      interaction: {mode: 'nearest', axis: 'x', intersect: false},
      scales: {
        x: axis('', {min: 0, max: onClock(report.end_s), ticks: {includeBounds: false, callback: value => `${number(value)} ${clockUnit}`}}),
        y: {...y, min: 0},
      },
      plugins: {
        legend: {labels: {filter: item => !datasets[item.datasetIndex].isGuide}},
        tooltip: {callbacks: {label: ({raw, dataset}) => `${dataset.label}: ${number(raw.y)} at ${duration(raw.x * clockSize)}`}},
      },
    },
  }));
}

function timeCards() {
  const {requests: spans, engines: samples} = report;
  const [ttftAxis, scale] = timeAxis(Math.max(0, ...(plottedClasses.length > 0 ? plottedClasses.flatMap(each => each.requests.mean_ttft_ms) : spans.max_ttft_ms)));
  const ttftBound = slo?.ttft_ms ? [guide('SLO', 'bad', {x: 0, y: slo.ttft_ms * scale}, {x: onClock(report.end_s), y: slo.ttft_ms * scale})] : [];
  const shades = [report.warmup_s > 0 && 'the warm-up is grey', incidents.listed.some(each => each.slowdown === null) && 'outages are red',
    incidents.listed.some(each => each.slowdown !== null) && 'slow replicas are orange'].filter(shade => shade);
  return [
    timeCard('Load', `Means over ${duration(1000 * spans.length_s[0])}${shades.length > 0 ? `. In every chart, ${listed(shades)}` : ''}`, axis('Requests/s'), [
      overTime('Sent', 'blue', column(spans, 'sent_per_s')), overTime('Completed', 'orange', column(spans, 'completed_per_s')),
      summary.retries > 0 && overTime('With retries', 'purple', column(spans, 'attempts_per_s')),
      summary.failed > 0 && overTime('Failed', 'bad', column(spans, 'failed_per_s'))].filter(dataset => dataset)),
    timeCard('Time to first token', `${plottedClasses.length > 0 ? 'Means, by' : 'By'} when the request was sent${slo?.ttft_ms ? '. The SLO is dashed' : ''}`, ttftAxis,
      plottedClasses.length > 0 ? plottedClasses.map(each => overTime(each.name, each.ink, column(each.requests, 'mean_ttft_ms', scale)))
        : [overTime('Mean', 'blue', column(spans, 'mean_ttft_ms', scale)), overTime('Longest', 'grey', column(spans, 'max_ttft_ms', scale)), ...ttftBound]),
    timeCard('Queue', 'Over all replicas', axis('Requests'),
      [overTime('Running', 'blue', column(samples, 'running')), overTime('Waiting', 'orange', column(samples, 'waiting'))]),
    timeCard('KV cache in use', 'Blocks that requests hold', percentAxis(),
      [overTime('Mean of busy replicas', 'blue', column(samples, 'mean_kv_use', 100)), overTime('Fullest', 'grey', column(samples, 'max_kv_use', 100))]),
  ];
}

/** Only for a fleet that changes. */
function fleetCards() {
  const changing = pools.some(pool => new Set(pool.replicas.count).size > 1);
  const replicas = (changing || incidents.count > 0) && timeCard('Replicas', 'Those that hold GPUs, also while they start or drain', axis('Replicas', {grace: '8%', ticks: {precision: 0}}),
    pools.map((pool, i) => overTime(pool.name, inks[i % inks.length], column(pool.replicas, 'count'), {stepped: true})));
  const asText = text => text;
  const outages = incidents.count > 0 && card('Outages and slow replicas', incidents.count > incidents.listed.length && `The first ${incidents.listed.length} of ${number(incidents.count)}`,
    element('div', 'scrolled short named', table([
      {title: 'Replica', value: each => `${each.replica}${each.rank === null ? '' : `, rank ${each.rank}`}`},
      {title: 'What happened', value: each => (each.slowdown === null ? `lost; its requests ${each.retries ? 'are retried' : 'fail'}` : `steps take ${number(each.slowdown)} times as long`)},
      {title: 'From', value: each => duration(1000 * each.from_s), show: asText},
      {title: 'Lasts', value: each => (each.until_s === null ? 'to the end' : duration(1000 * (each.until_s - each.from_s))), show: asText},
    ], incidents.listed)));
  return [replicas, outages].filter(made => made).map(made => (outages ? made : wide(made)));
}

function classCards() {
  const figure = (title, key, show) => ({title, value: each => each.figures[key], show});
  const attained = ({slo: bounds, figures: own}) => (own.slo_met === null ? '–'
    : element('span', own.slo_met ? 'good' : 'bad', `${percent(own.slo_attainment)} ${own.slo_met ? '≥' : '<'} ${goalText(bounds)}`));
  const judged = plottedClasses.filter(each => each.slo);
  const largest = classes.length > plottedClasses.length ? `The ${plottedClasses.length} largest classes` : '';
  return [
    wide(card('', '', element('div', 'scrolled named', table([
      {title: 'Class', value: each => each.name},
      {title: 'Within SLO', value: attained, show: made => made},
      figure('Completed', 'completed', number), figure('Failed', 'failed', number), figure('Retries', 'retries', number),
      figure('Median TTFT', 'median_ttft_ms', duration), figure('P99 TTFT', 'p99_ttft_ms', duration),
      figure('Median TPOT', 'median_tpot_ms', duration), figure('P99 TPOT', 'p99_tpot_ms', duration),
      figure('P99 E2EL', 'p99_e2el_ms', duration), figure('Output tokens/s', 'output_throughput', number),
      {title: 'SLO', value: each => (each.slo ? boundsText(each.slo) : '–')},
    ], classes)))),
    plottedClasses.length > 0 && timeCard('Requests sent', largest || 'By class', axis('Requests/s'),
      plottedClasses.map(each => overTime(each.name, each.ink, column(each.requests, 'sent_per_s')))),
    judged.length > 0 && timeCard('Within the SLO', 'By when the request was sent', percentAxis(),
      judged.map(each => overTime(each.name, each.ink, column(each.requests, 'within_slo', 100)))),
  ].filter(made => made);
}

function waitCards() {
  const {requests: spans} = report;
  const parts = [
    ['earlier_attempts', 'Earlier attempts', 'bad'], ['router', 'Router', 'grey'], ['front_end', 'Front end', 'teal'], ['queue', 'Queue', 'orange'],
    ['prefill', 'Prefill', 'blue'], ['kv_transfer', 'KV transfer', 'purple'], ['decode_queue', 'Decode queue', 'pink'],
  ].filter(([key]) => summary.ttft_breakdown_ms[key] > 0);
  const inReplicas = i => sum(parts.map(([key]) => spans[key]?.[i] ?? 0));
  const byPart = {...spans, router: spans.mean_ttft_ms.map((ms, i) => (ms === null ? null : Math.max(0, ms - inReplicas(i))))};
  const [y, scale] = timeAxis(Math.max(0, ...spans.mean_ttft_ms), {stacked: true});
  const groups = [{name: 'All', figures: summary}, ...plottedClasses].filter(({figures: own}) => own.ttft_breakdown_ms);
  const share = (own, key) => (own.ttft_breakdown_ms[key] ?? 0) / own.mean_ttft_ms;
  return [
    card('Parts of the mean TTFT', 'Of the requests that completed', plot('Parts of the mean TTFT', {
      type: 'bar',
      data: {
        labels: groups.map(({name}) => shortened(name)),
        datasets: parts.map(([key, label, ink]) => ({label, data: groups.map(({figures: own}) => 100 * share(own, key)), backgroundColor: colour(ink), maxBarThickness: 24})),
      },
      options: {indexAxis: 'y', scales: {x: {...percentAxis(), stacked: true, max: 100}, y: {stacked: true, grid: {display: false}}}},
    }, 100 + 28 * groups.length), element('div', 'scrolled named', table([
      {title: '', value: ({name}) => name},
      ...parts.map(([key, title]) => ({title, value: ({figures: own}) => own.ttft_breakdown_ms[key] ?? 0, show: duration})),
      {title: 'TTFT', value: ({figures: own}) => own.mean_ttft_ms, show: duration},
    ], groups))),
    timeCard('The same over time', 'Stacked, by when the request was sent', y,
      parts.map(([key, label, ink], i) => overTime(label, ink, column(byPart, key, scale), {fill: i === 0 ? 'origin' : '-1', borderWidth: 0.5}))),
  ];
}

function memoryCard() {
  const names = {weights: 'Weights', activations: 'Activations', driver_and_collective_reserve: 'Driver and collectives', cuda_graphs: 'CUDA graphs', kv: 'KV cache'};
  const colours = ['blue', 'orange', 'purple', 'pink', 'teal', 'good', 'bad'];
  const plans = Object.entries(summary.memory).map(([pool, plan]) => ({pool, plan}));
  const isTerm = key => key.endsWith('_bytes') && !['capacity_bytes', 'budget_bytes'].includes(key);
  const terms = [...new Set(plans.flatMap(({plan}) => Object.keys(plan).filter(isTerm)))].map((key, i) => {
    const name = key.replace(/_bytes$/, '');
    return {title: names[name] ?? name.replaceAll('_', ' '), ink: colours[i % colours.length], value: ({plan}) => (plan[key] ?? 0) / 2 ** 30, show: number};
  });
  terms.push({title: 'Outside the budget', ink: 'grey', value: ({plan}) => (plan.capacity_bytes - plan.budget_bytes) / 2 ** 30, show: number});
  const chart = plot('Memory of a GPU by term', {
    type: 'bar',
    data: {
      labels: plans.map(({pool}) => shortened(pool)),
      datasets: terms.map(term => ({label: term.title, data: plans.map(term.value), backgroundColor: colour(term.ink), maxBarThickness: 30})),
    },
    options: {
      indexAxis: 'y',
      scales: {x: axis('', {stacked: true, bounds: 'data', ticks: {includeBounds: false, callback: value => `${number(value)} GiB`}}), y: {stacked: true, grid: {display: false}}},
    },
  }, 76 + 36 * plans.length);
  return wide(card('', 'GiB of each GPU', chart, table(
    [{title: 'Pool', value: ({pool}) => pool}, ...terms, {title: 'KV tokens of a replica', value: ({plan}) => plan.kv_tokens, show: number}], plans)));
}

function sharesTable(title, secondsByPart) {
  const parts = Object.entries(secondsByPart).sort((a, b) => b[1] - a[1]);
  const bar = ([, seconds]) => {
    const made = element('div', 'bar');
    made.style.width = `${100 * seconds / parts[0][1]}%`;
    return made;
  };
  return table([
    {title, value: ([name]) => name},
    {title: '', value: bar},
    {title: 'Seconds', value: ([, seconds]) => seconds, show: number},
    {title: 'Share', value: ([, seconds]) => seconds / summary.cost.seconds, show: share => `${(100 * share).toFixed(1)}%`},
  ], parts);
}

function costCards() {
  const {cost} = summary;
  const refusals = cost.refusals.map(({source, count, reason}) => note(`${source} declined ${counted(count, 'step')}: ${reason}`));
  const meanings = {
    measured: 'timed on the machine, at that very size',
    interpolated: 'between two measured sizes',
    extrapolated: 'carried beyond the sizes, models or machines that were measured',
    fitted: 'from a law that was fitted to measurements',
    analytical: 'from data-sheet figures alone',
  };
  const glossary = Object.keys(cost.seconds_by_species).map(species => note(`${species}: ${meanings[species]}.`));
  return [
    card('By term', `${number(cost.seconds)} s in ${counted(cost.steps, 'step')}, over all replicas`, sharesTable('Term', cost.seconds_by_term)),
    card('By provenance', 'Where the price of that time came from', sharesTable('Provenance', cost.seconds_by_species), glossary, refusals),
  ];
}

show(report.file ?? report.model, answer(), cautions(), headline(), bottleneck(),
  classes.length > 0 && section('Classes', classCards()),
  surenessSection(summary, summary.output_throughput),
  section('Latency', latencyCard('ttft', 'Time to first token (TTFT)'), latencyCard('tpot', 'Time per output token (TPOT)'),
    latencyCard('e2el', 'End to end (E2EL)'), latencyCard('itl', 'Between tokens (ITL)')),
  section('Over time', timeCards(), fleetCards()),
  summary.ttft_breakdown_ms && section('Where requests waited', waitCards()),
  Object.keys(summary.memory).length > 0 && section('Memory', memoryCard()),
  section('Time of the steps', costCards()),
  questionSection(report.deployment));
