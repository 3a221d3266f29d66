<?xml version="1.0" encoding="UTF-8"?>
<workflow name="Purchase">
  <note>Someone asks for equipment. A manager decides, and three departments see it through.</note>

  <role name="Manager"/>
  <role name="Buying"/>
  <role name="Goods in"/>
  <role name="Finance"/>

  <data name="Item wanted" type="text" readonly="yes"/>
  <data name="Requester's email" type="text" readonly="yes"/>

  <sequence>
    <task label="Decide on ${Item wanted}" role="Manager">
      <data name="Requester's email"/>
      <data name="Manager's approval" type="boolean"/>
    </task>
    <if expr="${Manager's approval} == false">
      <situation name="Turned down">The manager did not approve it.</situation>
    </if>

    <task label="Place the order" role="Buying">
      <data name="Item wanted"/>
      <data name="Order reference" type="text"/>
    </task>
    <alert type="role" to="Goods in" subject="Expect ${Order reference}">
      ${Item wanted} is on order as ${Order reference}.
    </alert>
    <alert type="role" to="Finance" subject="Invoice to come for ${Order reference}">
      ${Item wanted} was approved and ordered.
    </alert>

    <parallel>
      <sequence>
        <task label="Check the delivery" role="Goods in"/>
        <alert type="email" to="${Requester's email}" subject="Ready to collect">
          You can collect ${Item wanted} at Goods in.
        </alert>
      </sequence>
      <task label="Book the invoice" role="Finance">
        <data name="Invoice total" type="number"/>
      </task>
    </parallel>

    <task label="Release the payment" role="Finance">
      <data name="Invoice total" readonly="yes"/>
    </task>
  </sequence>

  <handle situation="Turned down">
    <alert type="email" to="${Requester's email}" subject="Not approved">
      ${Item wanted} will not be bought. ${error.message}
    </alert>
  </handle>
</workflow>
