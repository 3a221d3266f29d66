-- Every new column is nullable or has a constant default, so no table is rewritten.

alter table orderflow_open_runs add column reason text;
comment on column orderflow_open_runs.reason is 'The reason of the cancel or delete of a terminating run.';

alter table orderflow_plan_counts add column terminating bigint not null default 0;

alter table orderflow_offsets add column gap_run_id text collate "C";
comment on column orderflow_offsets.gap_run_id is
  'The highest run id that was open at the latest gap. Open runs up to it may have ended in that gap.';
update orderflow_offsets set gap_run_id = (select max(run_id) from orderflow_open_runs)
where exists (select from orderflow_gaps);
comment on table orderflow_gaps is
  'Transitions that Kafka dropped before they were read. The transition gaps.accepted deletes the rows before it.';

-- The last attempt of a step is stored in the row of the step, so a step without a retry inserts no
-- second row. The request time of an open attempt is state_since.
alter table orderflow_open_steps
  add column started_at timestamptz,
  add column worker     text;
alter table orderflow_ended_steps
  add column requested_at timestamptz,
  add column started_at   timestamptz,
  add column worker       text,
  add column log          text;

create table orderflow_retried_attempts (
  step_no      bigint           not null,
  end_time     timestamptz      not null,
  attempt      integer          not null,
  run_id       text collate "C" not null,
  error_code   text,
  error_text   text,
  requested_at timestamptz,
  started_at   timestamptz,
  worker       text,
  log          text
);
create index on orderflow_retried_attempts (run_id, step_no, attempt);
comment on table orderflow_retried_attempts is
  'The attempts that ended without ending their step. started_at is by the clock of the worker.';

create or replace view orderflow_runs as
select run_id, order_id, workflow, version, plan_day, state, scheduled_for, start_time, end_time,
       duration_ms, error_code, error_text, parent_order_id, reason, variables
from orderflow_ended_runs
union all
select run_id, order_id, workflow, version, plan_day, state, scheduled_for, start_time, null,
       null, error_code, error_text, parent_order_id, reason, null
from orderflow_open_runs;

create or replace view orderflow_steps as
select run_id, step_no, workflow, step, kind, job, item_index, group_key, attempts, state, start_time,
       end_time, wait_ms, duration_ms, error_code, error_text, task_user, variables,
       null::timestamptz as state_since, null::text collate "C" as reason,
       null::text collate "C" as waiting_on, null::text collate "C" as session, null::text as needs,
       requested_at, started_at, worker, log
from orderflow_ended_steps
union all
select run_id, step_no, workflow, step, kind, job, item_index, group_key, attempts, state, start_time,
       null, wait_ms, null, error_code, error_text, null, null,
       state_since, reason, waiting_on, session, needs,
       case when reason is null then state_since end, started_at, worker, null
from orderflow_open_steps;

create or replace view report_daily_plan as
select plan_day, workflow, scheduled, running, completed, failed, cancelled, deleted, suspended, terminating
from orderflow_plan_counts
where scheduled + running + completed + failed + cancelled + deleted > 0;

create or replace view report_suspended_orders as
  select h.order_id, h.workflow, h.step, h.kind, h.job,
         e.elapsed_ms, d.avg_ms,
         round(e.elapsed_ms * 100 / nullif(d.avg_ms, 0) - 100, 1) as excess_percent,
         h.reason, h.waiting_on, h.run_id, h.step_no, h.state, h.start_time
  from (select r.order_id, s.workflow, s.step, s.kind, s.job, s.reason,
               case when s.reason <> 'group'
                      or (select has_table_privilege('orderflow_variable_access'::regclass, 'select'))
                    then s.waiting_on end as waiting_on,
               run_id, s.step_no, r.state, s.start_time
        from orderflow_open_steps s
        join orderflow_open_runs r using (run_id)
        where s.reason is not null and r.state <> 'suspended'
        union all
        select r.order_id, r.workflow, s.step, s.kind, s.job, 'suspended',
               case when s.reason <> 'group'
                      or (select has_table_privilege('orderflow_variable_access'::regclass, 'select'))
                    then s.waiting_on end as waiting_on,
               run_id, s.step_no, r.state, coalesce(s.start_time, r.state_since)
        from orderflow_open_runs r
        left join orderflow_open_steps s using (run_id)
        where r.state = 'suspended' and r.start_time is not null) h
  left join report_step_durations d on d.workflow = h.workflow and d.step = h.step
  cross join lateral (
    select greatest(0, date_part('epoch', now() - h.start_time) * 1000)::bigint as elapsed_ms) e;

comment on column report_triggers.state is 'scheduled, running, suspended, terminating, completed, failed, cancelled or deleted.';
comment on column report_running_orders.state is 'The state of the run: running, suspended or terminating.';
comment on column report_suspended_orders.state is 'The state of the run: running, suspended or terminating.';
comment on column report_daily_plan.running is 'Open runs that have started, suspended and terminating ones included.';
comment on column report_daily_plan.terminating is 'How many of the running runs are terminating.';
