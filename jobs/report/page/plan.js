// The page of `orrery plan`. It follows plan_parts.js.

const candidates = plan.candidates.map((candidate, place) => ({...candidate, rank: place + 1}));
const [winner] = candidates;
const rateChanges = Boolean(winner?.gpu_hours);

function cautions() {
  const ties = candidates.filter(candidate => candidate.ties_with_winner).length;
  return [
    !plan.complete && caution(`The plan was interrupted, with ${counted(plan.not_searched.length, 'candidate')} not searched.`),
    ties > 0 && caution(`${counted(ties, 'other candidate')} could be as good as the winner: the seeds or the model’s error cover its lead.`),
    rateChanges && !winner.autoscales && winner.gpus_for_peak > winner.gpus && caution(`The winner’s misses gather at the peak. To meet the SLO there too takes ${counted(winner.gpus_for_peak, 'GPU')}.`),
    !rateChanges && winner?.max_rate_range[0] < (plan.target_rate ?? winner?.max_rate * plan.target_speedup / winner?.max_speedup) && caution('With the model’s error, the winner may miss the target.'),
    winner?.admissible === false && caution('The winner’s cost is not admissible: a better source declined to price its steps. Take the figures as rough estimates.'),
    winner?.limited_by === 'trace_length' && caution('The winner may sustain more, but the trace is too short to show it.'),
  ];
}

function headline() {
  const cost = winner.cost_per_million_output_tokens;
  return figures([
    [winner.autoscales ? 'GPUs at most' : 'GPUs', number(winner.gpus)],
    rateChanges ? ['GPU-hours', number(winner.gpu_hours)] : [`Highest ${winner.rate_unit}`, number(winner.max_rate)],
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
  const classes = Object.entries(winner.slo_attainment_by_class);
  return [
    card(winner.layout, `${rateChanges ? 'Over the whole traffic' : 'At its highest rate'}, ${percent(winner.slo_attainment)} of ${counted(winner.requests, 'request')} meet the SLO.${failures}${overSeeds}`,
      classes.length > 0 && table([{title: 'Class', value: ([name]) => name}, {title: 'Within its SLO', value: ([, share]) => share, show: percent}], classes),
      winner.settings && element('p', '', winner.settings),
      Object.keys(winner.set).length > 0 && layoutDetails({...winner, layout: 'Its keys'})),
    card('How to serve it', `Behind a ${plan.winner.router_policy} router`, plan.winner.pools.flatMap(pool => [
      note([`${pool.name}: ${counted(pool.replicas, 'replica')} on ${pool.gpus_per_replica}\u00a0×\u00a0${pool.machine}.`, ...pool.notes].join(' ')),
      // A line must not break inside a flag.
      element('pre', '', (pool.command ?? '').split(' ').flatMap(word => [element('span', 'word', word), ' '])),
    ])),
  ];
}

function frontCard() {
  const points = candidates.filter(candidate => candidate.tokens_per_s_per_user !== null).map(item => ({
    x: item.tokens_per_s_per_user, xRange: item.expected_range.mean_tpot_ms.map(ms => 1000 / ms).reverse(),
    y: item.output_throughput_per_gpu, yRange: item.expected_range.output_throughput.map(all => all / item.gpus), item,
  }));
  if (points.length === 0) return card('', 'Answers of one token have no speed to plot.');
  const isBeaten = ({x, y, item}) => points.some(other => other.item.machine === item.machine && other.x >= x && other.y >= y && other.x + other.y > x + y);
  return wide(card('', 'Each candidate at its highest rate. On a machine’s curve, none of its others is better in both. Four real runs in five would fall in the band.',
    machineChart('Output tokens/s/GPU', points.filter(point => !isBeaten(point)), {
      describe: candidate => `Rank ${candidate.rank}: ${candidate.settings}`,
      more: [
        line('Winner', 'ink', points.filter(({item}) => item === winner), {pointRadius: 8, pointHoverRadius: 9, pointStyle: 'rectRot', showLine: false}),
        line('Others', 'grey', points.filter(isBeaten), {pointRadius: 3, showLine: false}),
      ],
    })));
}

/** What each fleet takes, and what the model's error makes of that. */
function fleetsCard() {
  const [title, key] = winner.cost === null ? ['GPU-hours', 'gpu_hours'] : ['Cost', 'cost'];
  const rangeOf = fleet => fleet.max_rate_range.map(rate => fleet[key] * fleet.max_rate / rate).reverse();
  const bars = (label, ink, autoscales) => ({
    label, backgroundColor: colour(ink), grouped: false, data: candidates.map(fleet => (fleet.autoscales === autoscales ? fleet[key] : null)),
  });
  return wide(card('', 'For the whole traffic. A real fleet is likely to be within the line.', plot(`${title} of each fleet`, {
    type: 'bar',
    data: {
      labels: candidates.map(fleet => [...fleet.layout.split(/ (?=\+)/), fleet.machine]),
      datasets: [
        {label: 'Expected range', backgroundColor: colour('ink'), grouped: false, barThickness: 2, data: candidates.map(rangeOf)},
        bars('Fixed', 'blue', false), bars('With autoscaling', 'orange', true),
      ],
    },
    options: {indexAxis: 'y', scales: {x: axis(title, {beginAtZero: true}), y: {grid: {display: false}, ticks: {autoSkip: false}}}},
  }, 90 + 52 * candidates.length)));
}

function rankingCard() {
  const remarks = candidate => [
    candidate.ties_with_winner && 'tie', !rateChanges && candidate.on_pareto_front && 'front', candidate.admissible === false && 'not admissible',
  ].filter(remark => remark).join(', ');
  const machines = groupedBy(candidates, candidate => candidate.machine).length > 1 ? [{title: 'Machine', value: candidate => candidate.machine, cell: candidate => layoutText(candidate.machine)}] : [];
  return wide(card('', `Ranked by ${plan.ranked_by.replaceAll('_', ' ').replace('gpu', 'GPU')}. Click a heading to sort.`, layoutTable(candidates,
    [{title: 'Rank', value: candidate => candidate.rank, show: number}, ...machines], [
      ['GPUs', 'gpus'], ['GPU-hours', 'gpu_hours'], ['Cost', 'cost'], ...(rateChanges ? [] : [[capitalised(winner.rate_unit), 'max_rate']]),
      ['Speed-up', 'max_speedup'], ['Requests/s per GPU', 'goodput_per_gpu'],
      ['Tokens/s per GPU', 'output_throughput_per_gpu'], ['Tokens/s for a user', 'tokens_per_s_per_user'],
      ['Cost of an hour', 'cost_per_hour'], ['Cost of a million tokens', 'cost_per_million_output_tokens'],
      ['P90 TTFT', 'p90_ttft_ms', duration], ['P90 TPOT', 'p90_tpot_ms', duration],
    ], [{title: 'Remarks', value: remarks}])));
}

show(report.file ?? plan.winner?.model ?? 'Plan', plan.answer, cautions(),
  winner ? [
    headline(),
    rateChanges ? section('Fixed or scaling', fleetsCard()) : section('Throughput against speed', frontCard()),
    section('The winner', winnerCards()),
    rateChanges ? surenessSection({...winner, expected_range: {...winner.expected_range, output_throughput: null}})
      : surenessSection(winner, winner.output_throughput_per_gpu * winner.gpus, [`Highest ${winner.rate_unit}`, winner.max_rate, winner.max_rate_range, number]),
    section(`${counted(candidates.length, 'candidate')} within the SLO`, rankingCard()),
  ] : [],
  ruledOutSection(), planQuestion());
