<?xml version="1.0" encoding="UTF-8"?>
<workflow name="Retail order">
  <note>
    Takes the payment if it is still due, has each supplier send their part, and tells the customer.
    retail.workflow.yaml is the same process in YAML. settings.yaml names the records' tables.
  </note>

  <role name="merchant"/>
  <role name="supplier"/>

  <data name="order" type="record" storage="database:default"/>
  <data name="customer" type="record" storage="database:default"/>

  <sequence>
    <if expr="not ${order.paid}">
      <task label="Take the payment" role="merchant">
        <data name="order.number" readonly="yes"/>
        <data name="order.total" readonly="yes"/>
      </task>
      <data name="order.paid" value="true"/>
      <alert id="mail receipt" type="email" to="${customer.email}"
             subject="Payment for order ${order.number}">
        Dear ${customer.name},

        We have received ${order.total} EUR. Your order is on its way to our suppliers.
      </alert>
    </if>

    <data name="suppliers" readonly="yes"
          storage="select distinct supplier from shop.order_lines
                   where order_number = ${order.number} order by 1"/>
    <parallel foreach="supplier" values="${suppliers}">
      <task label="Send the goods" role="supplier" agent="${supplier}">
        <data name="lines" readonly="yes"
              storage="select article, quantity from shop.order_lines
                       where order_number = ${order.number} and supplier = ${supplier}
                       order by article"/>
        <data name="tracking" type="text"/>
      </task>
    </parallel>

    <alert id="mail dispatch note" type="email" to="${customer.email}"
           subject="Order ${order.number} has been sent">
      Dear ${customer.name},

      All parts of your order have left our suppliers.
    </alert>
  </sequence>
</workflow>
