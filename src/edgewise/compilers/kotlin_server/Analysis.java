import com.intellij.openapi.Disposable;
import com.intellij.openapi.project.Project;
import com.intellij.openapi.util.Disposer;
import com.intellij.psi.PsiFile;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.*;
import org.jetbrains.kotlin.cli.common.messages.MessageCollector;
import org.jetbrains.kotlin.cli.jvm.compiler.*;
import org.jetbrains.kotlin.cli.jvm.config.JvmContentRootsKt;
import org.jetbrains.kotlin.config.*;
import org.jetbrains.kotlin.container.DslKt;
import org.jetbrains.kotlin.psi.*;
import org.jetbrains.kotlin.resolve.*;
import org.jetbrains.kotlin.resolve.calls.smartcasts.DataFlowInfo;
import org.jetbrains.kotlin.resolve.lazy.declarations.FileBasedDeclarationProviderFactory;

/** All the sources as one module. A file's bodies are analysed when it is first asked for. */
final class Analysis {
    final List<String> sources;
    private final List<String> jars;
    private final Map<String, String> texts = new HashMap<>();
    private final Map<String, KtFile> files = new HashMap<>();
    private final Map<PsiFile, String> paths = new HashMap<>();
    private final Set<KtFile> analysed = new HashSet<>();
    private final Map<PsiFile, int[]> lineStarts = new HashMap<>();
    private Disposable lifetime;
    private BindingTrace trace;
    private LazyTopDownAnalyzer analyzer;

    Analysis(List<String> sources, List<String> jars) {
        this.sources = sources;
        this.jars = jars;
    }

    /** Takes a file as changed. `text`, unless it is null, stands in place of what is on disk. */
    void change(String path, String text, boolean exists) {
        sources.remove(path);
        if (exists && !path.endsWith(".kts")) {
            sources.add(path);
        }
        if (text != null) {
            texts.put(path, text);
        }
        if (lifetime != null) {
            Disposer.dispose(lifetime);
            lifetime = null;
        }
    }

    BindingContext context() {
        return trace.getBindingContext();
    }

    /** Null for what is no Kotlin source. */
    KtFile analysed(String path) throws IOException {
        if (lifetime == null) {
            start();
        }
        KtFile file = files.get(path);
        if (file != null && analysed.add(file)) {
            try {
                analyzer.analyzeDeclarations(TopDownAnalysisMode.TopLevelDeclarations, List.of(file), DataFlowInfo.Companion.getEMPTY(), null);
            } catch (RuntimeException | AssertionError | StackOverflowError failure) {
                System.err.println(path + ": " + failure); // What was bound until then stands.
            }
        }
        return file;
    }

    String path(PsiFile file) {
        return paths.containsKey(file) ? paths.get(file) : file.getVirtualFile().getPath();
    }

    /** The line and the column of an offset, both from 0. */
    int[] position(PsiFile file, int offset) {
        int found = Arrays.binarySearch(lines(file), offset);
        int line = found >= 0 ? found : -found - 2;
        return new int[] {line, offset - lines(file)[line]};
    }

    int[] lines(PsiFile file) {
        return lineStarts.computeIfAbsent(file, each -> {
            String text = each.getText();
            return java.util.stream.IntStream.rangeClosed(0, text.length()).filter(at -> at == 0 || text.charAt(at - 1) == '\n').toArray();
        });
    }

    private void start() throws IOException {
        List.of(files, paths, lineStarts).forEach(Map::clear);
        analysed.clear();
        CompilerConfiguration configuration = configuration();
        lifetime = Disposer.newDisposable();
        KotlinCoreEnvironment environment = KotlinCoreEnvironment.createForProduction(lifetime, configuration, EnvironmentConfigFiles.JVM_CONFIG_FILES);
        Project project = environment.getProject();
        List<KtFile> all = new ArrayList<>();
        for (String path : sources.stream().filter(each -> !isJava(each)).sorted().toList()) {
            String text = texts.containsKey(path) ? texts.get(path) : new String(Files.readAllBytes(Path.of(path)), StandardCharsets.UTF_8);
            KtFile file = new KtPsiFactory(project, false).createPhysicalFile(new File(path).getName().replaceFirst("\\.\\w+$", ".kt"), text.replace("\r\n", "\n"));
            all.add(file);
            files.put(path, file);
            paths.put(file, path);
        }
        trace = new NoScopeRecordCliBindingTrace(project);
        TopDownAnalyzerFacadeForJVM facade = TopDownAnalyzerFacadeForJVM.INSTANCE;
        var container = facade.createContainer(
                project, all, trace, configuration, environment::createPackagePartProvider,
                (storage, given) -> new FileBasedDeclarationProviderFactory(storage, new ArrayList<KtFile>(given)),
                CompilerEnvironment.INSTANCE, facade.newModuleSearchScope(project, all), List.of(), null, List.of(), List.of(), Map.of());
        analyzer = DslKt.getService(container, LazyTopDownAnalyzer.class);
    }

    private CompilerConfiguration configuration() {
        CompilerConfiguration configuration = new CompilerConfiguration();
        configuration.put(CommonConfigurationKeys.MODULE_NAME, "main");
        configuration.put(CommonConfigurationKeys.MESSAGE_COLLECTOR_KEY, MessageCollector.Companion.getNONE());
        Map<AnalysisFlag<?>, Object> flags = Map.of(AnalysisFlags.getSkipMetadataVersionCheck(), true, AnalysisFlags.getSkipPrereleaseCheck(), true);
        var features = Map.of(LanguageFeature.MultiPlatformProjects, LanguageFeature.State.ENABLED);
        var language = new LanguageVersionSettingsImpl(LanguageVersion.KOTLIN_1_9, ApiVersion.LATEST_STABLE, flags, features);
        configuration.put(CommonConfigurationKeys.LANGUAGE_VERSION_SETTINGS, language);
        configuration.put(JVMConfigurationKeys.JDK_HOME, new File(System.getProperty("java.home")));
        JvmContentRootsKt.addJvmClasspathRoots(configuration, jars.stream().map(File::new).toList());
        JvmContentRootsKt.addJavaSourceRoots(configuration, sources.stream().filter(Analysis::isJava).map(File::new).toList());
        return configuration;
    }

    private static boolean isJava(String path) {
        return path.toLowerCase().endsWith(".java");
    }
}
