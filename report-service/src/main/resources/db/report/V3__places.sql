-- Open rows are indexed by their place, so that a list reads the head of each place and no more. The
-- indexes hold a hash of the names, which costs a writer half of what the names would.

create index orderflow_open_steps_place on orderflow_open_steps
  (hashtextextended(state, hashtextextended(step, hashtextextended(workflow, 0))), start_time);
drop index orderflow_open_steps_kind_workflow_step_start_time_idx;
drop index orderflow_open_steps_workflow_step_state_start_time_idx;

-- POSIX sorts as C does. Under another name, the planner cannot take this index for the primary key,
-- nor the other way round.
create index orderflow_open_runs_place on orderflow_open_runs
  (plan_day, hashtextextended(state, hashtextextended(workflow, 0)), run_id collate "POSIX");
create index orderflow_open_runs_unstarted on orderflow_open_runs (plan_day, scheduled_for, run_id collate "POSIX")
  where start_time is null;

drop table orderflow_open_step_counts;
create table orderflow_open_step_counts (
  workflow text collate "C" not null,
  step     text collate "C" not null,
  kind     text collate "C" not null,
  job      text collate "C" not null,
  reason   text collate "C" not null,
  steps    bigint           not null,
  primary key (workflow, step, kind, job, reason)
) with (fillfactor = 50);
comment on table orderflow_open_step_counts is 'How many executions of each step are open. Job and reason are empty where there is none. Rows stay at 0.';
insert into orderflow_open_step_counts
  select workflow, step, kind, coalesce(job, ''), coalesce(reason, ''), count(*)
  from orderflow_open_steps group by 1, 2, 3, 4, 5;

-- The plan counts these runs both as scheduled and as suspended, and cannot tell how many they are.
create index orderflow_open_runs_suspended_early on orderflow_open_runs (workflow)
  where state = 'suspended' and start_time is null;
