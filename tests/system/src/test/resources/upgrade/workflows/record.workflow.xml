<workflow name="Edit a record">
  <data name="article" type="record" storage="database:default"/>
  <task label="Count the stock" role="clerk">
    <data name="article.stock"/>
  </task>
</workflow>
