<?xml version="1.0" encoding="UTF-8"?>
<!-- Builds all the Java services at once. Each is also a project of its own. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>example</groupId>
  <artifactId>services</artifactId>
  <version>1</version>
  <packaging>pom</packaging>

  <modules>
    <module>pause-and-seek</module>
    <module>partition-workers</module>
    <module>seek-and-retry</module>
    <module>third-party/parallel-consumer</module>
    <module>third-party/streams</module>
  </modules>
</project>
