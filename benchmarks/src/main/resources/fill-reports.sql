-- Fills empty report tables with 30 days of history, as the report service would have written it:
--   set orderflow.executions = 10000000;  this script;  fill-open-orders.sql;  vacuum analyze;
-- Runs have the job steps a, b, c and d, and the ids history-1, history-2 and so on. Nine in ten are of
-- history/order and the others of history/refund; one in fifty fails at d. The steps of a run take the
-- same time and end in the same minute, so that the rollups are cheap to compute.

set work_mem = '256MB';

create function pg_temp.run_id(at timestamptz, n bigint) returns text language sql as $$
  select (lpad(to_hex((date_part('epoch', at) * 1000)::bigint), 12, '0') || '70008'
          || lpad(to_hex(n), 15, '0'))::uuid::text $$;

create temporary table history as
  select n, minute, start_time, pg_temp.run_id(start_time, n) as run_id,
         case when n % 10 = 0 then 'history/refund' else 'history/order' end as workflow,
         case when n % 50 = 1 then 'failed' else 'completed' end as state,
         (20 + 2000 * random() ^ 4)::bigint as unit_ms
  from (select current_setting('orderflow.executions')::bigint / 4 as runs) size,
       generate_series(1, runs) n,
       date_trunc('milliseconds', now() - interval '1 minute' - interval '30 days' * (1 - n::float8 / runs)) due,
       date_trunc('minute', due) minute,
       date_trunc('milliseconds', minute + (due - minute) * 0.85) start_time;

insert into orderflow_ended_runs (start_time, end_time, duration_ms, plan_day, run_id, order_id, workflow,
                                  version, state, error_code, variables)
  select start_time, start_time + 4 * unit_ms * interval '1 ms', 4 * unit_ms, (start_time at time zone 'UTC')::date,
         run_id, 'history-' || n, workflow, 'history', state, nullif(state, 'completed'),
         '{"countryCode":"DE","amount":19.99}'
  from history;

insert into orderflow_ended_steps (step_no, start_time, end_time, wait_ms, duration_ms, attempts, run_id,
                                   workflow, step, kind, job, state)
  select step_no, start_time + (step_no - 1) * unit_ms * interval '1 ms', start_time + step_no * unit_ms * interval '1 ms',
         0, unit_ms, 1, run_id, workflow, step, 'job', step, case when step = 'd' then state else 'completed' end
  from history, lateral (select step_no, step from unnest(array['a', 'b', 'c', 'd']) with ordinality s (step, step_no)
                         where n > 0 offset 0) steps;

insert into orderflow_plan_counts
  select plan_day, workflow, 0, 0, 0,
         count(*) filter (where state = 'completed'), count(*) filter (where state = 'failed'), 0, 0
  from orderflow_runs group by 1, 2;

insert into orderflow_activity
  select span, date_trunc(span, minute, 'UTC'), workflow, sum(started), sum(completed), sum(started - completed),
         0, 0, coalesce(sum(completed_ms), 0), coalesce(max(max_ms), 0)
  from (select minute, workflow, count(*) as started, count(ms) as completed, sum(ms) as completed_ms, max(ms) as max_ms
        from history, lateral (select case when state = 'completed' then 4 * unit_ms end as ms) run
        group by 1, 2) minutes,
       unnest(array['minute', 'hour']) span
  group by 1, 2, 3;

-- Each histogram of unit_ms is computed twice: over all runs for a, b and c, and over the completed ones.
create temporary view units as
  select workflow, minute, unit_ms, of_all
  from history, unnest(array[true, false]) of_all
  where of_all or state = 'completed';

create temporary table histograms as
  select workflow, of_all, 'minute' as span, minute as period, sum(runs) as runs, min(unit_ms) as min_ms,
         max(unit_ms) as max_ms, sum(runs * unit_ms) as sum_ms,
         array_agg(unit_ms order by unit_ms) as values_ms, array_agg(runs order by unit_ms) as counts
  from (select workflow, of_all, minute, unit_ms, count(*) as runs from units group by 1, 2, 3, 4) bins
  group by workflow, of_all, minute;

-- The coarser rollup granularities keep six significant bits of each duration.
create temporary table hour_bins as
  select workflow, of_all, date_trunc('hour', minute, 'UTC') as period, unit_ms / width * width + width / 2 as value_ms,
         count(*) as runs, min(unit_ms) as min_ms, max(unit_ms) as max_ms, sum(unit_ms) as sum_ms
  from units, lateral (select 1::bigint << greatest(0, floor(ln(unit_ms + 0.5::float8) / ln(2::float8))::int - 5) as width) bin
  group by 1, 2, 3, 4;

insert into histograms
  select workflow, of_all, span, period, sum(runs), min(min_ms), max(max_ms), sum(sum_ms),
         array_agg(value_ms order by value_ms), array_agg(runs order by value_ms)
  from (select workflow, of_all, span, case span when 'all' then 'epoch' else date_trunc(span, period, 'UTC') end as period,
               value_ms, sum(runs)::bigint as runs, min(min_ms) as min_ms, max(max_ms) as max_ms, sum(sum_ms) as sum_ms
        from hour_bins, unnest(array['hour', 'day', 'all']) span
        group by 1, 2, 3, 4, 5) bins
  group by workflow, of_all, span, period;

insert into orderflow_durations
  select workflow, step, span, period, runs, units * min_ms, units * max_ms, units * sum_ms,
         case when units = 1 then values_ms else array(select units * ms from unnest(values_ms) ms) end, counts
  from histograms
  join (values ('', false, 4), ('a', true, 1), ('b', true, 1), ('c', true, 1), ('d', false, 1))
         steps (step, of_all, units) using (of_all);

drop view units;
drop table history, histograms, hour_bins;
reset work_mem;
