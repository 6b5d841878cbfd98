dependencies {
    implementation(project(":day"))
}
