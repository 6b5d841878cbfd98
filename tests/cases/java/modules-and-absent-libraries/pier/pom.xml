<project>
  <artifactId>pier</artifactId>
  <dependencies>
    <dependency><groupId>example.ferry</groupId><artifactId>deck</artifactId></dependency>
    <dependency><groupId>example.ferry</groupId><artifactId>signals</artifactId></dependency>
  </dependencies>
</project>
