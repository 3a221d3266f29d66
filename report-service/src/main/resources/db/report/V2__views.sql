-- What SQL clients read. afterMigrate.sql grants each view to the read-only role.

create view report_triggers as
  select run_id, order_id, workflow, coalesce(substring(workflow from '^(.*)/'), '') as folder,
         version, plan_day, state, scheduled_for, start_time, end_time, duration_ms, error_code,
         error_text, parent_order_id, reason
  from orderflow_runs;
comment on view report_triggers is 'One row for each run.';
comment on column report_triggers.run_id is 'Identifies the run: one pass of an order through a workflow.';
comment on column report_triggers.order_id is 'The id that the producer gave the order. It may recur in later runs.';
comment on column report_triggers.workflow is 'The name of the workflow, with its folder.';
comment on column report_triggers.folder is 'The folder of the workflow. Empty at the top of the live directory.';
comment on column report_triggers.version is 'The version of the workflow: a hash of its content.';
comment on column report_triggers.plan_day is 'The day of the daily plan that the run belongs to.';
comment on column report_triggers.state is 'scheduled, running, suspended, completed, failed, cancelled or deleted.';
comment on column report_triggers.scheduled_for is 'When the run was due, if it was added for a time.';
comment on column report_triggers.start_time is 'When the run started. Null if it has not.';
comment on column report_triggers.end_time is 'When the run ended. Null while it is open.';
comment on column report_triggers.duration_ms is 'Milliseconds from start to end. Null while the run is open; 0 if it never started.';
comment on column report_triggers.error_code is 'The code of the failure that failed or suspended the run.';
comment on column report_triggers.error_text is 'The message of that failure.';
comment on column report_triggers.parent_order_id is 'The order whose call or add-order step started this one.';
comment on column report_triggers.reason is 'The reason given for a cancel or a delete.';

create view report_executions as
  select run_id, s.step_no, r.order_id, s.workflow, s.step, s.kind, s.job, s.attempts, s.state,
         s.start_time, s.end_time, s.wait_ms, s.duration_ms, s.error_code, s.error_text,
         s.item_index, s.group_key, s.task_user
  from orderflow_steps s
  join orderflow_runs r using (run_id);
comment on view report_executions is 'One row for each execution of a step.';
comment on column report_executions.run_id is 'Identifies the run: one pass of an order through a workflow.';
comment on column report_executions.step_no is 'Numbers the executions within a run.';
comment on column report_executions.order_id is 'The id that the producer gave the order. It may recur in later runs.';
comment on column report_executions.workflow is 'The name of the workflow, with its folder.';
comment on column report_executions.step is 'The id of the step.';
comment on column report_executions.kind is 'The keyword of the step, such as job, task, group or sync.';
comment on column report_executions.job is 'The job that the step asks for, if any.';
comment on column report_executions.attempts is 'How often the step has started, retries included. 0 if it never has.';
comment on column report_executions.state is 'waiting, running, completed, failed, cancelled or skipped.';
comment on column report_executions.start_time is 'When the run reached the step, before any wait.';
comment on column report_executions.end_time is 'When the step ended. Null while it is open.';
comment on column report_executions.wait_ms is 'Milliseconds spent waiting for a group, a sync, a stopped job or a retry. A wait counts once it is over.';
comment on column report_executions.duration_ms is 'Milliseconds from start_time to end_time, wait_ms included. Null while the step is open.';
comment on column report_executions.error_code is 'The code of the failure that ended the step, or that it waits to retry.';
comment on column report_executions.error_text is 'The message of that failure.';
comment on column report_executions.item_index is 'The position of the innermost foreach item, from 0.';
comment on column report_executions.group_key is 'The key of a group step.';
comment on column report_executions.task_user is 'Who completed a task.';

create view report_workflow_durations as
  select workflow, runs, min_ms, max_ms, avg_ms from orderflow_duration_totals where step = '';
comment on view report_workflow_durations is 'The durations of the completed runs of each workflow, purged ones included.';
comment on column report_workflow_durations.workflow is 'The name of the workflow, with its folder.';
comment on column report_workflow_durations.runs is 'How many have completed.';
comment on column report_workflow_durations.min_ms is 'The shortest duration, in milliseconds.';
comment on column report_workflow_durations.max_ms is 'The longest duration, in milliseconds.';
comment on column report_workflow_durations.avg_ms is 'The average duration, in milliseconds.';

create view report_step_durations as
  select workflow, step, runs, min_ms, max_ms, avg_ms from orderflow_duration_totals where step <> '';
comment on view report_step_durations is 'The durations of the completed executions of each step, waits and purged runs included.';
comment on column report_step_durations.workflow is 'The name of the workflow, with its folder.';
comment on column report_step_durations.step is 'The id of the step.';
comment on column report_step_durations.runs is 'How many have completed.';
comment on column report_step_durations.min_ms is 'The shortest duration, in milliseconds.';
comment on column report_step_durations.max_ms is 'The longest duration, in milliseconds.';
comment on column report_step_durations.avg_ms is 'The average duration, in milliseconds.';

create view report_order_step_durations as
  select workflow, step, order_id, sum(runs)::bigint as runs, min(min_ms) as min_ms,
         max(max_ms) as max_ms, round(sum(sum_ms) / sum(runs), 3) as avg_ms
  from (select r.workflow, s.step, r.order_id, 1 as runs, s.duration_ms as min_ms,
               s.duration_ms as max_ms, s.duration_ms as sum_ms
        from orderflow_ended_steps s
        join orderflow_runs r using (run_id)
        where s.state = 'completed'
        union all
        select workflow, step, order_id, runs, min_ms, max_ms, sum_ms
        from orderflow_purged_durations
        where step <> '') parts
  group by workflow, step, order_id;
comment on view report_order_step_durations is 'The durations of the completed executions of each step, for each order id that has a row in report_triggers.';
comment on column report_order_step_durations.workflow is 'The name of the workflow, with its folder.';
comment on column report_order_step_durations.step is 'The id of the step.';
comment on column report_order_step_durations.order_id is 'The id that the producer gave the order. It may recur in later runs.';
comment on column report_order_step_durations.runs is 'How many have completed.';
comment on column report_order_step_durations.min_ms is 'The shortest duration, in milliseconds.';
comment on column report_order_step_durations.max_ms is 'The longest duration, in milliseconds.';
comment on column report_order_step_durations.avg_ms is 'The average duration, in milliseconds.';

create view report_running_orders as
  select r.order_id, s.workflow, s.step, s.kind, s.job,
         e.elapsed_ms, d.avg_ms,
         round(e.elapsed_ms * 100 / nullif(d.avg_ms, 0) - 100, 1) as excess_percent,
         s.run_id, s.step_no, r.state, s.start_time
  from orderflow_open_steps s
  join orderflow_open_runs r using (run_id)
  left join report_step_durations d on d.workflow = s.workflow and d.step = s.step
  cross join lateral (
    select greatest(0, date_part('epoch', now() - s.start_time) * 1000)::bigint as elapsed_ms) e;
comment on view report_running_orders is 'One row for each open step of a run that has not ended.';
comment on column report_running_orders.order_id is 'The id that the producer gave the order. It may recur in later runs.';
comment on column report_running_orders.workflow is 'The name of the workflow, with its folder.';
comment on column report_running_orders.step is 'The id of the step.';
comment on column report_running_orders.kind is 'The keyword of the step, such as job, task, group or sync.';
comment on column report_running_orders.job is 'The job that the step asks for, if any.';
comment on column report_running_orders.elapsed_ms is 'Milliseconds since start_time, waiting included.';
comment on column report_running_orders.avg_ms is 'The average duration of the completed executions of the step. Null if there is none.';
comment on column report_running_orders.excess_percent is 'By how much elapsed_ms exceeds avg_ms. Negative while it is below; null without an average above 0.';
comment on column report_running_orders.run_id is 'Identifies the run: one pass of an order through a workflow.';
comment on column report_running_orders.step_no is 'Numbers the executions within a run.';
comment on column report_running_orders.state is 'The state of the run: running or suspended.';
comment on column report_running_orders.start_time is 'When the run reached the step.';

create view report_suspended_orders as
  select h.order_id, h.workflow, h.step, h.kind, h.job,
         e.elapsed_ms, d.avg_ms,
         round(e.elapsed_ms * 100 / nullif(d.avg_ms, 0) - 100, 1) as excess_percent,
         h.reason, h.waiting_on, h.run_id, h.step_no, h.state, h.start_time
  from (select r.order_id, s.workflow, s.step, s.kind, s.job, s.reason, s.waiting_on, run_id,
               s.step_no, r.state, s.start_time
        from orderflow_open_steps s
        join orderflow_open_runs r using (run_id)
        where s.reason is not null and r.state = 'running'
        union all
        select r.order_id, r.workflow, s.step, s.kind, s.job, 'suspended', s.waiting_on, run_id,
               s.step_no, r.state, coalesce(s.start_time, r.state_since)
        from orderflow_open_runs r
        left join orderflow_open_steps s using (run_id)
        where r.state = 'suspended' and r.start_time is not null) h
  left join report_step_durations d on d.workflow = h.workflow and d.step = h.step
  cross join lateral (
    select greatest(0, date_part('epoch', now() - h.start_time) * 1000)::bigint as elapsed_ms) e;
comment on view report_suspended_orders is 'One row for each step that waits, and for each open step of a suspended run. A run suspended between steps has one row without a step.';
comment on column report_suspended_orders.order_id is 'The id that the producer gave the order. It may recur in later runs.';
comment on column report_suspended_orders.workflow is 'The name of the workflow, with its folder.';
comment on column report_suspended_orders.step is 'The id of the step. Null between steps.';
comment on column report_suspended_orders.kind is 'The keyword of the step, such as job, task, group or sync.';
comment on column report_suspended_orders.job is 'The job that the step asks for, if any.';
comment on column report_suspended_orders.elapsed_ms is 'Milliseconds since start_time, waiting included.';
comment on column report_suspended_orders.avg_ms is 'The average duration of the completed executions of the step. Null if there is none.';
comment on column report_suspended_orders.excess_percent is 'By how much elapsed_ms exceeds avg_ms. Negative while it is below; null without an average above 0.';
comment on column report_suspended_orders.reason is 'suspended if the run is; else group, sync, stopped-job or retry.';
comment on column report_suspended_orders.waiting_on is 'The group key, the sync name, the stopped job, or when the retry is due.';
comment on column report_suspended_orders.run_id is 'Identifies the run: one pass of an order through a workflow.';
comment on column report_suspended_orders.step_no is 'Numbers the executions within a run.';
comment on column report_suspended_orders.state is 'The state of the run: running or suspended.';
comment on column report_suspended_orders.start_time is 'When the run reached the step; between steps, when it was suspended.';

create view report_daily_plan as
  select plan_day, workflow, scheduled, running, completed, failed, cancelled, deleted, suspended
  from orderflow_plan_counts
  where scheduled + running + completed + failed + cancelled + deleted > 0;
comment on view report_daily_plan is 'The runs of each plan day and workflow by state, purged ones included.';
comment on column report_daily_plan.plan_day is 'The day of the daily plan.';
comment on column report_daily_plan.workflow is 'The name of the workflow, with its folder.';
comment on column report_daily_plan.scheduled is 'Open runs that have not started.';
comment on column report_daily_plan.running is 'Open runs that have started, suspended ones included.';
comment on column report_daily_plan.completed is 'Runs that completed.';
comment on column report_daily_plan.failed is 'Runs that failed.';
comment on column report_daily_plan.cancelled is 'Runs that were cancelled.';
comment on column report_daily_plan.deleted is 'Runs that were deleted.';
comment on column report_daily_plan.suspended is 'How many of the open runs are suspended.';

create view report_open_tasks as
  select task_id, order_id, run_id, step_no, workflow, step, label, role, agent, claimed_by,
         start_time, data::json, fields::json
  from orderflow_open_tasks;
comment on view report_open_tasks is 'One row for each task that a person has yet to complete.';
comment on column report_open_tasks.task_id is 'The taskId for task.claim, task.release and task.complete.';
comment on column report_open_tasks.order_id is 'The id that the producer gave the order. It may recur in later runs.';
comment on column report_open_tasks.run_id is 'Identifies the run: one pass of an order through a workflow.';
comment on column report_open_tasks.step_no is 'Numbers the executions within a run.';
comment on column report_open_tasks.workflow is 'The name of the workflow, with its folder.';
comment on column report_open_tasks.step is 'The id of the step.';
comment on column report_open_tasks.label is 'What is to be done.';
comment on column report_open_tasks.role is 'The role that the task is meant for.';
comment on column report_open_tasks.agent is 'The only user who may do the task, if it names one.';
comment on column report_open_tasks.claimed_by is 'The user who has claimed the task.';
comment on column report_open_tasks.start_time is 'When the task was opened.';
comment on column report_open_tasks.data is 'What the task shows.';
comment on column report_open_tasks.fields is 'The values that the task asks for.';

create view report_stopped_jobs as
  select job, since from orderflow_job_switches where stopped;
comment on view report_stopped_jobs is 'One row for each job that is stopped.';
comment on column report_stopped_jobs.job is 'The name of the job.';
comment on column report_stopped_jobs.since is 'When it was stopped.';
