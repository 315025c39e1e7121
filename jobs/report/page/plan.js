'use strict';
// The page of `orrery plan`.

const {plan} = report;
const candidates = plan.candidates.map((candidate, place) => ({...candidate, rank: place + 1}));
const [winner] = candidates;
const searchedKeys = [...new Set(candidates.flatMap(candidate => Object.keys(candidate.set)))];

const keyText = key => key.replace(/^engines\.(main\.)?/, '');
const settingsText = set => Object.entries(set).map(([key, value]) => `${keyText(key)}: ${written(value)}`).join(', ') || 'As written';

function cautions() {
  const ties = candidates.filter(candidate => candidate.ties_with_winner).length;
  return [
    !plan.complete && caution(`The plan was interrupted, with ${counted(plan.not_searched.length, 'candidate')} not searched.`),
    ties > 0 && caution(`${counted(ties, 'other candidate')} could be as good as the winner: the seeds or the model’s error cover its lead.`),
    winner?.max_rate_range[0] < (plan.target_rate ?? winner?.max_rate * plan.target_speedup / winner?.max_speedup) && caution('With the model’s error, the winner may miss the target.'),
    winner?.admissible === false && caution('The winner’s cost is not admissible: a better source declined to price its steps. Take the figures as rough estimates.'),
    winner?.limited_by === 'trace_length' && caution('The winner may sustain more, but the trace is too short to show it.'),
  ];
}

function headline() {
  const cost = winner.cost_per_million_output_tokens;
  return figures([
    ['GPUs', number(winner.gpus)],
    [`Highest ${winner.rate_unit}`, number(winner.max_rate)],
    ['Output tokens/s/GPU', number(winner.output_throughput_per_gpu)],
    ['Tokens/s for a user', number(winner.tokens_per_s_per_user)],
    ['P90 TTFT', duration(winner.p90_ttft_ms)],
    cost === null ? ['P90 TPOT', duration(winner.p90_tpot_ms)] : ['Cost of a million tokens', number(cost)],
  ]);
}

function winnerCards() {
  const rates = winner.max_rate_by_seed;
  const failures = Object.entries(winner.failures).map(([cause, count]) => ` It fails ${count} as ${cause}.`).join('');
  const overSeeds = rates ? ` Over ${rates.length} seeds it sustains ${number(Math.min(...rates))} to ${number(Math.max(...rates))} ${winner.rate_unit}.` : '';
  return [
    card('Settings', `At its highest rate, ${percent(winner.slo_attainment)} of ${counted(winner.requests, 'request')} meet the SLO.${failures}${overSeeds}`,
      element('pre', '', Object.entries(winner.set).map(([key, value]) => `${key}: ${written(value)}`).join('\n') || 'As written')),
    card('How to serve it', `Behind a ${plan.winner.router_policy} router`, plan.winner.pools.flatMap(pool => [
      note([`${pool.name}: ${counted(pool.replicas, 'replica')} on ${pool.gpus_per_replica}\u00a0×\u00a0${pool.machine}.`, ...pool.notes].join(' ')),
      // A line must not break inside a flag.
      element('pre', '', (pool.command ?? '').split(' ').flatMap(word => [element('span', 'word', word), ' '])),
    ])),
  ];
}

function frontCard() {
  const points = keep => candidates.filter(candidate => candidate.tokens_per_s_per_user !== null && keep(candidate))
    .map(candidate => ({x: candidate.tokens_per_s_per_user, y: candidate.output_throughput_per_gpu, candidate}))
    .sort((a, b) => a.x - b.x);
  if (points(() => true).length === 0) return card('', 'Answers of one token have no speed to plot.');
  const label = ({raw: {x, y, candidate}}) => [
    `Rank ${candidate.rank}: ${number(y)} tokens/s/GPU, ${number(x)} for a user`,
    ...Object.entries(candidate.set).map(([key, value]) => `${keyText(key)}: ${written(value)}`),
  ];
  return wide(card('', 'Each candidate at its highest rate. On the front, no other is better in both.', plot('Pareto front', {
    type: 'scatter',
    data: {
      datasets: [
        line('Winner', 'orange', points(candidate => candidate === winner), {pointRadius: 7, pointHoverRadius: 8}),
        line('On the front', 'blue', points(candidate => candidate.on_pareto_front), {pointRadius: 4}),
        line('Others', 'grey', points(candidate => !candidate.on_pareto_front), {pointRadius: 3, showLine: false}),
      ],
    },
    options: {
      interaction: {mode: 'nearest', intersect: false},
      scales: {x: axis('Tokens/s for a user', {grace: '5%'}), y: axis('Output tokens/s/GPU', {beginAtZero: true, grace: '5%'})},
      plugins: {tooltip: {displayColors: false, filter: (item, place) => place === 0, callbacks: {label}}},
    },
  }, 360)));
}

function settingColumn(key) {
  const value = candidate => candidate.set[key] ?? null;
  const isNumeric = candidates.every(candidate => value(candidate) === null || typeof value(candidate) === 'number');
  // A title may break after each part of the key.
  const title = keyText(key).replaceAll(/[._]/g, '$&\u200b');
  return isNumeric ? {title, value, show: setting => `${setting ?? '–'}`} : {title, value: candidate => (value(candidate) === null ? '–' : written(value(candidate)))};
}

function rankingCard() {
  const measures = [
    ['GPUs', 'gpus'], [winner.rate_unit.replace(/^./, first => first.toUpperCase()), 'max_rate'], ['Trace speed-up', 'max_speedup'], ['Requests/s per GPU', 'goodput_per_gpu'],
    ['Tokens/s per GPU', 'output_throughput_per_gpu'], ['Tokens/s for a user', 'tokens_per_s_per_user'],
    ['Cost of an hour', 'cost_per_hour'], ['Cost of a million tokens', 'cost_per_million_output_tokens'],
    ['P90 TTFT', 'p90_ttft_ms', duration], ['P90 TPOT', 'p90_tpot_ms', duration],
  ].filter(([, key]) => candidates.some(candidate => candidate[key] !== null));
  const remarks = candidate => [
    candidate.ties_with_winner && 'tie', candidate.on_pareto_front && 'front', candidate.admissible === false && 'not admissible',
  ].filter(remark => remark).join(', ');
  return wide(card('', `Ranked by ${plan.ranked_by.replaceAll('_', ' ').replace('gpu', 'GPU')}. Click a heading to sort.`, element('div', 'scrolled', table([
    {title: 'Rank', value: candidate => candidate.rank, show: number},
    ...searchedKeys.map(settingColumn),
    ...measures.map(([title, key, shown = number]) => ({title, value: candidate => candidate[key], show: shown})),
    {title: 'Evidence', value: candidate => candidate.evidence.level},
    {title: 'Remarks', value: remarks},
  ], candidates, {isSortable: true}))));
}

/** Candidates that were ruled out in the same words stand together. */
function ruledOutCard() {
  const groups = new Map();
  for (const candidate of plan.ruled_out) {
    if (!groups.has(candidate.detail)) groups.set(candidate.detail, []);
    groups.get(candidate.detail).push(candidate);
  }
  const who = group => (group.length === 1 ? settingsText(group[0].set)
    : element('details', '', element('summary', '', counted(group.length, 'candidate')), group.map(({set}) => element('div', '', settingsText(set)))));
  return wide(card('', '', element('div', 'scrolled', table([
    {title: 'Reason', value: ([first]) => first.reason.replace('slo', 'SLO').replaceAll('_', '\u00a0')},
    {title: 'Settings', value: who},
    {title: 'Detail', value: ([first]) => first.detail},
  ], [...groups.values()]))));
}

show(report.file ?? plan.winner?.model ?? 'Plan', plan.answer, cautions(),
  winner ? [
    headline(),
    surenessSection(winner, winner.output_throughput_per_gpu * winner.gpus, [`Highest ${winner.rate_unit}`, winner.max_rate, winner.max_rate_range, number]),
    section('Throughput against speed', frontCard()),
    section('The winner', winnerCards()),
    section(`${counted(candidates.length, 'candidate')} within the SLO`, rankingCard()),
  ] : [],
  plan.ruled_out.length > 0 && section(`${counted(plan.ruled_out.length, 'candidate')} ruled out`, ruledOutCard()),
  questionSection(`slo: ${written(report.slo)}\n`));
