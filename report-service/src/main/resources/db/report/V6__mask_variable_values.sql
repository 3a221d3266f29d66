-- Columns that can hold the value of a variable are null for the read-only role. The views are
-- masked rather than the rows, so this also covers the rows that are already stored.

-- In a view, has_table_privilege tests the role that runs the query, not the owner of the view.
create table orderflow_variable_access (unused boolean);
comment on table orderflow_variable_access is 'Always empty. A role that may select from it sees the values of variables in the report views.';

create or replace view report_triggers as
  select run_id, order_id, workflow, coalesce(substring(workflow from '^(.*)/'), '') as folder,
         version, plan_day, state, scheduled_for, start_time, end_time, duration_ms, error_code,
         case when (select has_table_privilege('orderflow_variable_access'::regclass, 'select'))
              then error_text end as error_text,
         parent_order_id, reason
  from orderflow_runs;

create or replace view report_executions as
  select run_id, s.step_no, r.order_id, s.workflow, s.step, s.kind, s.job, s.attempts, s.state,
         s.start_time, s.end_time, s.wait_ms, s.duration_ms, s.error_code,
         case when (select has_table_privilege('orderflow_variable_access'::regclass, 'select'))
              then s.error_text end as error_text,
         s.item_index,
         case when (select has_table_privilege('orderflow_variable_access'::regclass, 'select'))
              then s.group_key end as group_key,
         s.task_user
  from orderflow_steps s
  join orderflow_runs r using (run_id);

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
        where s.reason is not null and r.state = 'running'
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

create or replace view report_open_tasks as
  select task_id, order_id, run_id, step_no, workflow, step,
         case when (select has_table_privilege('orderflow_variable_access'::regclass, 'select'))
              then label end as label,
         role,
         case when (select has_table_privilege('orderflow_variable_access'::regclass, 'select'))
              then agent end as agent,
         claimed_by, start_time,
         case when (select has_table_privilege('orderflow_variable_access'::regclass, 'select'))
              then data::json end as data,
         fields::json
  from orderflow_open_tasks;

comment on column report_triggers.error_text is 'The message of that failure. Null without the select privilege on orderflow_variable_access.';
comment on column report_executions.error_text is 'The message of that failure. Null without the select privilege on orderflow_variable_access.';
comment on column report_executions.group_key is 'The key of a group step. Null without the select privilege on orderflow_variable_access.';
comment on column report_suspended_orders.waiting_on is 'The group key, the sync name, the stopped job, or when the retry is due. A group key is null without the select privilege on orderflow_variable_access.';
comment on column report_open_tasks.label is 'What is to be done. Null without the select privilege on orderflow_variable_access.';
comment on column report_open_tasks.agent is 'The only user who may do the task, if it names one. Null without the select privilege on orderflow_variable_access.';
comment on column report_open_tasks.data is 'What the task shows. Null without the select privilege on orderflow_variable_access.';
