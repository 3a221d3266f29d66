-- The tables behind the report views. They are laid out for fast writing and are not for SQL clients.
-- Open runs and steps lie apart from ended ones, so that the large tables are only appended to.

do $$
begin
  if current_setting('server_encoding') <> 'UTF8' then
    raise 'The report database has the encoding %, but needs UTF8.', current_setting('server_encoding');
  end if;
end $$;

create table orderflow_offsets (
  topic       text    not null,
  partition   integer not null,
  topic_id    text    not null,
  next_offset bigint  not null,
  primary key (topic, partition)
);
comment on table orderflow_offsets is 'How far each partition has been read. Moves in the transaction that writes its rows.';

create table orderflow_gaps (
  noticed_at  timestamptz not null default now(),
  topic       text        not null,
  partition   integer     not null,
  description text        not null
);
comment on table orderflow_gaps is 'Transitions that Kafka dropped before they were read. Health shows each until its row is deleted.';

create table orderflow_open_runs (
  scheduled_for   timestamptz,
  start_time      timestamptz,
  state_since     timestamptz      not null,
  plan_day        date             not null,
  run_id          text collate "C" primary key,
  order_id        text collate "C" not null,
  workflow        text collate "C" not null,
  version         text collate "C" not null,
  state           text collate "C" not null,
  parent_order_id text collate "C",
  error_code      text,
  error_text      text
) with (autovacuum_vacuum_scale_factor = 0.05, autovacuum_vacuum_cost_delay = 0);
create index on orderflow_open_runs (order_id);
create index on orderflow_open_runs (state, run_id) where state <> 'running';
create index on orderflow_open_runs (parent_order_id) where parent_order_id is not null;

create table orderflow_ended_runs (
  scheduled_for   timestamptz,
  start_time      timestamptz,
  end_time        timestamptz      not null,
  duration_ms     bigint           not null,
  plan_day        date             not null,
  run_id          text collate "C" primary key,
  order_id        text collate "C" not null,
  workflow        text collate "C" not null,
  version         text collate "C" not null,
  state           text collate "C" not null,
  parent_order_id text collate "C",
  error_code      text,
  error_text      text,
  reason          text,
  variables       text
);
-- The times let a walk through the order ids pass over the runs outside a range without reading them.
create index on orderflow_ended_runs (order_id, workflow, end_time, start_time);
create index on orderflow_ended_runs (workflow, run_id);
create index on orderflow_ended_runs (end_time);
create index on orderflow_ended_runs (state, run_id) where state <> 'completed';
create index on orderflow_ended_runs (parent_order_id) where parent_order_id is not null;

create table orderflow_run_inputs (
  run_id    text collate "C" primary key,
  variables text             not null
);
comment on table orderflow_run_inputs is 'The variables that a run began with, as JSON. Kept apart, so that they are written once.';

create table orderflow_open_steps (
  step_no     bigint           not null,
  start_time  timestamptz      not null,
  state_since timestamptz      not null,
  wait_ms     bigint           not null,
  attempts    integer          not null,
  item_index  integer,
  run_id      text collate "C" not null,
  workflow    text collate "C" not null,
  step        text collate "C" not null,
  kind        text collate "C" not null,
  job         text collate "C",
  state       text collate "C" not null,
  group_key   text collate "C",
  error_code  text,
  error_text  text,
  reason      text collate "C",
  waiting_on  text collate "C",
  session     text collate "C",
  needs       text,
  primary key (run_id, step_no)
) with (autovacuum_vacuum_scale_factor = 0.05, autovacuum_vacuum_cost_delay = 0);
-- A job that is being worked on is by far the most common row, and pays for no second index.
create index on orderflow_open_steps (kind, workflow, step, start_time) where kind <> 'job';
create index on orderflow_open_steps (reason, waiting_on, start_time) where reason is not null;
create index on orderflow_open_steps (workflow, step, state, start_time) where kind = 'group';
create index on orderflow_open_steps (waiting_on, session, workflow, start_time) where reason = 'sync';

create table orderflow_ended_steps (
  step_no     bigint           not null,
  start_time  timestamptz      not null,
  end_time    timestamptz      not null,
  wait_ms     bigint           not null,
  duration_ms bigint           not null,
  attempts    integer          not null,
  item_index  integer,
  run_id      text collate "C" not null,
  workflow    text collate "C" not null,
  step        text collate "C" not null,
  kind        text collate "C" not null,
  job         text collate "C",
  state       text collate "C" not null,
  group_key   text collate "C",
  error_code  text,
  error_text  text,
  task_user   text,
  variables   text
);
create index on orderflow_ended_steps (run_id);
create index on orderflow_ended_steps (end_time);

create table orderflow_open_tasks (
  step_no    bigint           not null,
  start_time timestamptz      not null,
  run_id     text collate "C" not null,
  task_id    text collate "C" not null,
  order_id   text collate "C" not null,
  workflow   text collate "C" not null,
  step       text collate "C" not null,
  label      text,
  role       text collate "C",
  agent      text collate "C",
  claimed_by text collate "C",
  data       text,
  fields     text,
  primary key (run_id, step_no)
);
create index on orderflow_open_tasks (task_id);
create index on orderflow_open_tasks (start_time);
create index on orderflow_open_tasks (role, start_time) where role is not null;
create index on orderflow_open_tasks (agent, start_time) where agent is not null;
create index on orderflow_open_tasks (claimed_by, start_time) where claimed_by is not null;

create table orderflow_job_switches (
  job     text collate "C" primary key,
  stopped boolean          not null,
  since   timestamptz      not null
);

create table orderflow_rejections (
  id               bigint generated always as identity primary key,
  at               timestamptz      not null,
  code             text collate "C" not null,
  message          text             not null,
  order_id         text collate "C",
  event_id         text collate "C",
  source_topic     text             not null,
  source_partition integer          not null,
  source_offset    bigint           not null,
  original         text
);
comment on table orderflow_rejections is 'The latest rejections, with the start of each original.';

create table orderflow_plan_counts (
  plan_day  date             not null,
  workflow  text collate "C" not null,
  scheduled bigint           not null,
  running   bigint           not null,
  suspended bigint           not null,
  completed bigint           not null,
  failed    bigint           not null,
  cancelled bigint           not null,
  deleted   bigint           not null,
  primary key (plan_day, workflow)
) with (fillfactor = 50);

create table orderflow_open_step_counts (
  workflow text collate "C" not null,
  step     text collate "C" not null,
  kind     text collate "C" not null,
  reason   text collate "C" not null,
  steps    bigint           not null,
  primary key (workflow, step, kind, reason)
) with (fillfactor = 50);
comment on table orderflow_open_step_counts is 'How many executions of each step are open. The reason is empty for those that do not wait. Rows stay at 0.';

create table orderflow_activity (
  span         text collate "C" not null,
  period       timestamptz      not null,
  workflow     text collate "C" not null,
  started      bigint           not null,
  completed    bigint           not null,
  failed       bigint           not null,
  cancelled    bigint           not null,
  deleted      bigint           not null,
  completed_ms bigint           not null,
  max_ms       bigint           not null,
  primary key (span, period, workflow)
) with (fillfactor = 70);
comment on table orderflow_activity is 'Runs started and ended in each minute and hour, with the sum and the maximum of the completed durations.';

create table orderflow_new_durations (
  workflow  text collate "C" not null,
  step      text collate "C" not null,
  period    timestamptz      not null,
  runs      bigint           not null,
  min_ms    bigint           not null,
  max_ms    bigint           not null,
  sum_ms    bigint           not null,
  values_ms bigint[]         not null,
  counts    bigint[]         not null
) with (autovacuum_vacuum_cost_delay = 0);
comment on table orderflow_new_durations is 'What each batch adds to a minute. Merged into orderflow_durations every few seconds; readers take both.';

create table orderflow_durations (
  workflow  text collate "C" not null,
  step      text collate "C" not null,
  span      text collate "C" not null,
  period    timestamptz      not null,
  runs      bigint           not null,
  min_ms    bigint           not null,
  max_ms    bigint           not null,
  sum_ms    bigint           not null,
  values_ms bigint[]         not null,
  counts    bigint[]         not null,
  primary key (span, workflow, period, step)
);
comment on table orderflow_durations is 'Histograms of completed steps, and of runs under the empty step, by the minute, hour and day (UTC) of their end, and over all time.';

create table orderflow_purged_durations (
  order_id text collate "C" not null,
  workflow text collate "C" not null,
  step     text collate "C" not null,
  runs     bigint           not null,
  min_ms   bigint           not null,
  max_ms   bigint           not null,
  sum_ms   bigint           not null,
  primary key (order_id, workflow, step)
);
comment on table orderflow_purged_durations is 'The totals of purged runs, for as long as their order id has another run.';

create table orderflow_retention (
  purged_before timestamptz
);
insert into orderflow_retention values (null);
comment on table orderflow_retention is 'One row: the time before which rows and minute roll-ups may have been purged.';

create view orderflow_runs as
  select run_id, order_id, workflow, version, plan_day, state, scheduled_for, start_time, end_time,
         duration_ms, error_code, error_text, parent_order_id, reason, variables
  from orderflow_ended_runs
  union all
  select run_id, order_id, workflow, version, plan_day, state, scheduled_for, start_time, null,
         null, error_code, error_text, parent_order_id, null, null
  from orderflow_open_runs;

create view orderflow_steps as
  select run_id, step_no, workflow, step, kind, job, item_index, group_key, attempts, state,
         start_time, end_time, wait_ms, duration_ms, error_code, error_text, task_user, variables,
         null::timestamptz as state_since, null::text collate "C" as reason,
         null::text collate "C" as waiting_on, null::text collate "C" as session, null::text as needs
  from orderflow_ended_steps
  union all
  select run_id, step_no, workflow, step, kind, job, item_index, group_key, attempts, state,
         start_time, null, wait_ms, null, error_code, error_text, null, null,
         state_since, reason, waiting_on, session, needs
  from orderflow_open_steps;

create view orderflow_duration_totals as
  select workflow, step, sum(runs)::bigint as runs, min(min_ms) as min_ms, max(max_ms) as max_ms,
         round(sum(sum_ms) / sum(runs), 3) as avg_ms
  from (select workflow, step, runs, min_ms, max_ms, sum_ms from orderflow_durations where span = 'all'
        union all
        select workflow, step, runs, min_ms, max_ms, sum_ms from orderflow_new_durations) parts
  group by workflow, step;
