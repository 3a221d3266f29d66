-- These rows are rewritten every few seconds, which is too soon for compression to pay.
alter table orderflow_new_durations set (toast_tuple_target = 8160);
