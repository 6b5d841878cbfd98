"""The dependencies of Maven and Gradle builds, from their files and the local caches. No build is run."""
