-- Runs at every start, so that a role which an administrator creates later gets its grants too.
do $$
declare
  relation regclass;
begin
  -- Two instances that grant at once would collide in the catalog.
  lock table orderflow_gaps in exclusive mode;
  if to_regrole('orderflow_reader') is null then
    begin
      create role orderflow_reader nologin;
    exception
      when duplicate_object or unique_violation then null;
      when insufficient_privilege then
        raise notice 'The read-only role orderflow_reader is missing, and % may not create roles.', current_user;
        return;
    end;
  end if;
  if not has_schema_privilege('orderflow_reader', current_schema(), 'usage') then
    execute format('grant usage on schema %I to orderflow_reader', current_schema());
  end if;
  foreach relation in array array[
    'report_triggers', 'report_executions', 'report_workflow_durations', 'report_step_durations',
    'report_order_step_durations', 'report_running_orders', 'report_suspended_orders',
    'report_daily_plan', 'report_open_tasks', 'report_stopped_jobs']::regclass[]
  loop
    execute format('grant select on %s to orderflow_reader', relation);
  end loop;
end $$;
