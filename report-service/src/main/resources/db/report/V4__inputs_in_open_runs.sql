-- Only an open run shows the variables that it began with, so they need no row of their own.

alter table orderflow_open_runs add column variables text;
comment on column orderflow_open_runs.variables is 'The variables that the run began with, as JSON.';
update orderflow_open_runs r set variables = i.variables from orderflow_run_inputs i where i.run_id = r.run_id;
drop table orderflow_run_inputs;
