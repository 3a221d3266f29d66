-- The example shop's own tables. Running this again changes nothing.
create schema if not exists shop;

create table if not exists shop.customers (
  id      integer primary key,
  name    text not null,
  email   text not null,
  country char(2) not null
);

create table if not exists shop.orders (
  number   text primary key,
  customer integer not null references shop.customers,
  total    numeric(10, 2) not null,
  paid     boolean not null default false
);

create table if not exists shop.order_lines (
  order_number text not null references shop.orders,
  supplier     text not null,
  article      text not null,
  quantity     integer not null,
  primary key (order_number, article)
);

create sequence if not exists shop.order_numbers start 1001;

insert into shop.customers values
  (1, 'Customer 1', 'customer1@example.org', 'DE'),
  (2, 'Customer 2', 'customer2@example.org', 'FR'),
  (3, 'Customer 3', 'customer3@example.org', 'DE'),
  (4, 'Customer 4', 'customer4@example.org', 'NO'),
  (5, 'Customer 5', 'customer5@example.org', 'JP'),
  (6, 'Customer 6', 'customer6@example.org', 'FR')
on conflict do nothing;

-- Orders to try by hand: one unpaid with two suppliers, one paid, and one with nothing to send.
insert into shop.orders values
  ('A1', 1, 59.80, false),
  ('A2', 2, 24.50, true),
  ('A3', 3, 25.00, true)
on conflict do nothing;

insert into shop.order_lines values
  ('A1', 'tea-garden', 'Green tea', 2),
  ('A1', 'tea-garden', 'Black tea', 1),
  ('A1', 'pottery', 'Teapot', 1),
  ('A2', 'pottery', 'Cup', 4)
on conflict do nothing;
