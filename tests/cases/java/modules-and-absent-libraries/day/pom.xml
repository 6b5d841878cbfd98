<project>
  <artifactId>day</artifactId>
  <dependencies>
  </dependencies>
</project>
