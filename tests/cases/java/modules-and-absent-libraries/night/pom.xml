<project>
  <artifactId>night</artifactId>
  <dependencies>
  </dependencies>
</project>
