"""Add an order: add_order.py ID NAME. Sending it twice is harmless."""

import sys

from orderflow_kafka import send_event

order_id, name = sys.argv[1:]
send_event({"type": "order.add", "orderId": order_id, "workflow": "greeting", "variables": {"name": name}})
