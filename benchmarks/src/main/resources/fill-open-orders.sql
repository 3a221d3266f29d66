-- Replaces the open runs, in the session that has run fill-reports.sql:
--   set orderflow.open_orders = 1000000;  this script;  vacuum analyze;
-- They have the ids open-1, open-2 and so on, and were added over the last two days. Nine in ten are of
-- history/order, and the others of 100 more workflows. Of every ten, four work on the job a, two wait at
-- a sync step, one each at a gate, a stopped job and a task, and one is scheduled. One in 100 is suspended.

truncate orderflow_open_runs, orderflow_open_steps, orderflow_open_tasks, orderflow_open_step_counts,
         orderflow_job_switches;

create temporary table added as
  select n, at, pg_temp.run_id(at, n + (1::bigint << 40)) as run_id,
         case when n / 10 % 10 = 0 then 'other/' || n / 100 % 100 else 'history/order' end as workflow,
         (array['a', 'a', 'a', 'a', 'meet', 'meet', 'gate', 'b', 'approve', null])[n % 10 + 1] as step
  from (select current_setting('orderflow.open_orders')::int as runs) size,
       generate_series(1, runs) n,
       date_trunc('milliseconds', now() - interval '2 days' * (1 - n::float8 / runs)) at;

insert into orderflow_open_runs (scheduled_for, start_time, state_since, plan_day, run_id, order_id, workflow,
                                 version, state, variables)
  select case when step is null then due end, case when step is not null then at end, at,
         (due at time zone 'UTC')::date, run_id, 'open-' || n, workflow, 'history',
         case when step is null then 'scheduled' when n % 100 = 11 then 'suspended' else 'running' end,
         '{"countryCode":"DE","amount":19.99}'
  from added, lateral (select case when step is null then at + interval '2 days' else at end as due) planned;

insert into orderflow_open_steps (step_no, start_time, state_since, wait_ms, attempts, run_id, workflow, step,
                                  kind, job, state, group_key, reason, waiting_on, session, needs)
  select 1, at, at, 0, (reason is null)::int, run_id, workflow, step, kind, job,
         case when reason is null then 'running' else 'waiting' end, group_key, reason, waiting_on,
         case when kind = 'sync' then (at at time zone 'UTC')::date::text end,
         case when kind = 'sync' then '{"history/order":1,"history/refund":1}' end
  from added
  join (values ('a', 'job', 'a', null, null, null),
               ('b', 'job', 'b', null, 'stopped-job', 'b'),
               ('meet', 'sync', null, null, 'sync', 'meet'),
               ('gate', 'group', null, 'DE', 'group', 'DE'),
               ('approve', 'task', null, null, null, null))
         steps (step, kind, job, group_key, reason, waiting_on) using (step);

insert into orderflow_open_tasks (step_no, start_time, run_id, task_id, order_id, workflow, step, role)
  select 1, at, run_id, run_id || ':1', 'open-' || n, workflow, step, 'clerk' from added where step = 'approve';

insert into orderflow_job_switches values ('b', true, now() - interval '2 days');

insert into orderflow_open_step_counts
  select workflow, step, kind, coalesce(job, ''), coalesce(reason, ''), count(*)
  from orderflow_open_steps group by 1, 2, 3, 4, 5;

update orderflow_plan_counts set scheduled = 0, running = 0, suspended = 0;
insert into orderflow_plan_counts
  select plan_day, workflow, count(*) - count(start_time), count(start_time),
         count(*) filter (where state = 'suspended'), 0, 0, 0, 0
  from orderflow_open_runs group by 1, 2
  on conflict (plan_day, workflow) do update
  set scheduled = excluded.scheduled, running = excluded.running, suspended = excluded.suspended;

drop table added;
