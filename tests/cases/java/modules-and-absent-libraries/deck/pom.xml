<project>
  <artifactId>deck</artifactId>
  <dependencies>
    <dependency><groupId>example.ferry</groupId><artifactId>night</artifactId></dependency>
  </dependencies>
</project>
