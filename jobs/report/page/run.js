'use strict';
// The page of `orrery run`.

const {summary, slo, pools} = report;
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
function boundsText() {
  const bounded = ['ttft', 'tpot', 'e2el'].filter(metric => slo[`${metric}_ms`] !== null);
  return listed(bounded.map(metric => `${metric.toUpperCase()}\u00a0${duration(slo[`${metric}_ms`])}`));
}

function answer() {
  const subject = `${report.model} on ${fleetText()} `;
  if (summary.completed === 0) {
    return [subject, element('strong', 'bad', 'completed no request'), '.'];
  }
  const pace = `${number(summary.request_throughput)} requests a second`;
  if (!slo) {
    return [subject, 'serves ', element('strong', '', pace), `, with a median of ${duration(summary.median_ttft_ms)} to the first token`,
      summary.median_tpot_ms === null ? '.' : ` and ${duration(summary.median_tpot_ms)} for each later one.`];
  }
  return [subject, summary.slo_met ? element('strong', 'good', 'meets the SLO') : element('strong', 'bad', 'misses the SLO'),
    `: ${percent(summary.slo_attainment)} of requests are within ${boundsText()} (${+(100 * slo.attainment).toFixed(6)}% must be), and it serves ${pace}.`];
}

function cautions() {
  const reasons = Object.entries(summary.failures).map(([reason, count]) => `${number(count)} as ${reason}`);
  const wait = summary.concurrency_wait;
  return [
    !summary.complete && caution('The run did not reach its end. This page covers only the requests that had ended.'),
    summary.failed > 0 && caution(`${number(summary.failed)} of ${counted(requests, 'request')} failed: ${listed(reasons)}. Latencies and throughputs leave them out.`),
    wait?.requests > 0 && caution(`${counted(wait.requests, 'request')} waited for the concurrency cap, ${duration(wait.mean_ms)} on average. The latencies below count from the send, and leave that wait out.${slo ? ` The SLO counts it: ${number(wait.missed_slo)} missed by that wait alone.` : ''}`),
    wait?.never_sent > 0 && caution(`The concurrency cap kept ${counted(wait.never_sent, 'request')} from being sent at all.${slo ? ' Each misses the SLO.' : ''}`),
    summary.cost.admissible === false && caution(`The cost is not admissible: ${percent(summary.cost.refused_second_fraction)} of the time was priced after a better source declined. Take the figures as rough estimates.`),
  ];
}

function bottleneck() {
  if (!summary.limit) return null;
  const parts = Object.entries(summary.ttft_breakdown_ms).filter(([, ms]) => ms > 0).map(([part, ms]) => `${part.replace('_', ' ')} ${duration(ms)}`);
  return element('p', '', element('strong', '', `Limited by ${summary.limit.cause.replaceAll('_', ' ')}.`), ` ${summary.limit.text} The mean TTFT is made of ${listed(parts)}.`);
}

function headline() {
  const perGpu = summary.gpu_hours > 0 ? summary.total_output_tokens / (3600 * summary.gpu_hours) : null;
  const queried = summary.prefix_cache_queried_tokens;
  return figures([
    ['Requests', number(requests)],
    ['Simulated time', duration(1000 * summary.duration)],
    ['GPU-hours', number(summary.gpu_hours)],
    ['Output tokens/s/GPU', number(perGpu)],
    ['Prefix cache hits', queried > 0 ? percent(summary.prefix_cache_hit_tokens / queried) : '–'],
    ['Preemptions', number(summary.preemptions)],
  ]);
}

function latencyCard(metric, title) {
  const {ms: values, share: shares} = report.curves[metric];
  if (values.length === 0) return card(title, 'No request has one.');
  const bound = slo?.[`${metric}_ms`] ?? null;
  const [least, most] = [Math.min(values[0], bound ?? Infinity), Math.max(values.at(-1), bound ?? 0)];
  const isSpread = least > 0 && most > 20 * least;
  const [unit, size] = isSpread ? ['', 1] : unitFor(most);
  const points = values.map((ms, i) => ({x: ms / size, y: 100 * shares[i]}));
  const datasets = [line(title, 'blue', [{x: points[0].x, y: 0}, ...points])];
  const remark = [['median', 'Median'], ['p90', 'P90'], ['p99', 'P99']].map(([key, label]) => `${label} ${duration(summary[`${key}_${metric}_ms`])}`).join(' · ');
  let verdict = null;
  if (bound !== null) {
    const share = 1 - report.over_bound[metric] / summary.completed;
    verdict = element('span', share >= slo.attainment - 1e-12 ? 'good' : 'bad', ` · ${percent(share)} within the SLO’s ${duration(bound)}${metric !== 'tpot' && summary.concurrency_wait?.requests > 0 ? ', with the wait for the cap' : ''}`);
    // A curve that meets the SLO passes above and to the left of this corner.
    const corner = {x: bound / size, y: 100 * slo.attainment};
    datasets.push(guide('SLO', 'bad', {x: corner.x, y: 0}, corner), guide('', 'bad', corner, {x: 1.15 * most / size, y: corner.y}));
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
        legend: {display: false},
        tooltip: {callbacks: {label: ({raw, dataset}) => (dataset.isGuide ? `SLO: ${duration(bound)}` : `${percent(raw.y / 100)} within ${duration(raw.x * size)}`)}},
      },
    },
  }));
}

/** Ticks of a logarithmic axis of milliseconds, at times that read well. */
function roundTicks(scale) {
  const ms = [0.01, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1e3, 3e3, 10e3, 30e3, 120e3, 600e3, 3600e3, 21600e3, 86400e3];
  scale.ticks = ms.filter(value => value >= scale.min && value <= scale.max).map(value => ({value}));
}

const [clockUnit, clockSize] = unitFor(1000 * summary.duration);

/** `points` is a list of [seconds, value]. */
const overTime = (label, colourName, points, more) =>
  line(label, colourName, points.filter(([, y]) => y !== null).map(([s, y]) => ({x: 1000 * s / clockSize, y})), more);

function timeCard(title, remark, y, datasets) {
  if (datasets.every(dataset => dataset.data.length === 0)) return card(title, 'The run has no samples of this.');
  return card(title, remark, plot(title, {
    type: 'scatter',
    data: {datasets},
    options: {
      interaction: {mode: 'nearest', axis: 'x', intersect: false},
      scales: {
        x: axis('', {min: 0, max: 1000 * summary.duration / clockSize, ticks: {includeBounds: false, callback: value => `${number(value)} ${clockUnit}`}}),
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
  const column = (columns, key) => columns.time_s.map((seconds, i) => [seconds, columns[key][i]]);
  const {requests: spans, engines: samples} = report;
  const [unit, size] = unitFor(Math.max(0, ...spans.max_ttft_ms));
  const ttft = key => column(spans, key).map(([s, ms]) => [s, ms === null ? null : ms / size]);
  const ttftBound = slo?.ttft_ms ? [guide('SLO', 'bad', {x: 0, y: slo.ttft_ms / size}, {x: 1000 * summary.duration / clockSize, y: slo.ttft_ms / size})] : [];
  const share = key => column(samples, key).map(([s, used]) => [s, 100 * used]);
  return [
    timeCard('Load', `Means over ${duration(1000 * spans.length_s[0])}`, axis('Requests/s'),
      [overTime('Sent', 'blue', column(spans, 'sent_per_s')), overTime('Completed', 'orange', column(spans, 'completed_per_s'))]),
    timeCard('Time to first token', `By when the request was sent${slo?.ttft_ms ? '. The SLO is dashed' : ''}`, axis('', {ticks: {callback: value => `${number(value)} ${unit}`}}),
      [overTime('Mean', 'blue', ttft('mean_ttft_ms')), overTime('Longest', 'grey', ttft('max_ttft_ms')), ...ttftBound]),
    timeCard('Queue', 'Over all replicas', axis('Requests'),
      [overTime('Running', 'blue', column(samples, 'running')), overTime('Waiting', 'orange', column(samples, 'waiting'))]),
    timeCard('KV cache in use', 'Blocks that requests hold', axis('', {suggestedMax: 100, ticks: {callback: value => `${value}%`}}),
      [overTime('Mean of busy replicas', 'blue', share('mean_kv_use')), overTime('Fullest', 'grey', share('max_kv_use'))]),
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
      labels: plans.map(({pool}) => (pool.length > 24 ? `${pool.slice(0, 23)}…` : pool)),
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
  surenessSection(summary, summary.output_throughput),
  section('Latency', latencyCard('ttft', 'Time to first token (TTFT)'), latencyCard('tpot', 'Time per output token (TPOT)'),
    latencyCard('e2el', 'End to end (E2EL)'), latencyCard('itl', 'Between tokens (ITL)')),
  section('Over time', timeCards()),
  ...(Object.keys(summary.memory).length > 0 ? [section('Memory', memoryCard())] : []),
  section('Time of the steps', costCards()),
  questionSection(report.deployment));
