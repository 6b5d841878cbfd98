import com.intellij.psi.PsiElement;
import com.intellij.psi.util.PsiTreeUtil;
import java.io.*;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.util.*;
import org.jetbrains.kotlin.descriptors.*;
import org.jetbrains.kotlin.psi.*;

/** As much of the language server protocol as go-to-definition needs. */
final class Server {
    private static final int DELETED = 3;
    private final InputStream input = new BufferedInputStream(System.in);
    private final Analysis analysis;
    private final PrintStream output;

    Server(Analysis analysis, PrintStream output) {
        this.analysis = analysis;
        this.output = output;
    }

    void serve() throws IOException {
        for (Object message; (message = receive()) != null && !"exit".equals(Json.get(message, "method")); ) {
            Map<String, Object> reply = new HashMap<>(Map.of("jsonrpc", "2.0"));
            try {
                reply.put("result", handle(String.valueOf(Json.get(message, "method")), Json.get(message, "params")));
            } catch (Exception error) {
                reply.put("error", Map.of("code", -32603, "message", error.toString()));
            }
            if (Json.get(message, "id") != null) {
                reply.put("id", Json.get(message, "id"));
                String body = Json.write(reply);
                output.print("Content-Length: " + body.length() + "\r\n\r\n" + body);
                output.flush();
            }
        }
    }

    private Object handle(String method, Object given) throws IOException, URISyntaxException {
        Object document = Json.get(given, "textDocument");
        switch (method) {
            case "initialize":
                return Map.of("capabilities", Map.of("definitionProvider", true));
            case "textDocument/didOpen":
                analysis.change(pathOf(document), (String) Json.get(document, "text"), true);
                return null;
            case "workspace/didChangeWatchedFiles":
                for (Object change : (List<?>) Json.get(given, "changes")) {
                    if (pathOf(change).matches("(?is).*\\.(kt|java)")) {
                        analysis.change(pathOf(change), null, !Json.get(change, "type").equals(DELETED));
                    }
                }
                return null;
            case "textDocument/definition":
                return definitions(pathOf(document), (int) Json.get(given, "position", "line"), (int) Json.get(given, "position", "character"));
            default:
                return null;
        }
    }

    private List<Object> definitions(String path, int line, int character) throws IOException, URISyntaxException {
        KtFile file = analysis.analysed(path);
        PsiElement token = file == null ? null : file.findElementAt(analysis.lines(file)[line] + character);
        KtReferenceExpression name = PsiTreeUtil.getParentOfType(token, KtSimpleNameExpression.class, KtConstructorDelegationReferenceExpression.class);
        DeclarationDescriptor meant = name == null ? null : Binding.meaning(analysis.context(), name);
        if (meant == null || meant instanceof PackageViewDescriptor) {
            return List.of();
        }
        List<Object> found = new ArrayList<>();
        for (PsiElement declared : Binding.declarations(meant)) {
            int quote = declared.getText().startsWith("`") ? 1 : 0;
            int[] at = analysis.position(declared.getContainingFile(), declared.getTextRange().getStartOffset() + quote);
            found.add(place(new URI("file", "", analysis.path(declared.getContainingFile()), null, null).toASCIIString(), at[0], at[1]));
        }
        // `it` and the like are declared nowhere, and are no library's either.
        boolean isLocal = meant instanceof ValueDescriptor && !(meant instanceof PropertyDescriptor);
        return found.isEmpty() && !isLocal ? List.of(place("library:" + meant.getName(), 0, 0)) : found;
    }

    private static Object place(String uri, int line, int character) {
        Object position = Map.of("line", line, "character", character);
        return Map.of("uri", uri, "range", Map.of("start", position, "end", position));
    }

    private static String pathOf(Object document) {
        return URI.create((String) Json.get(document, "uri")).getPath();
    }

    private Object receive() throws IOException {
        StringBuilder header = new StringBuilder();
        while (header.indexOf("\r\n\r\n") < 0) {
            int next = input.read();
            if (next < 0) {
                return null;
            }
            header.append((char) next);
        }
        int length = Integer.parseInt(header.toString().replaceFirst("(?s).*Content-Length: *(\\d+).*", "$1"));
        return Json.parse(new String(input.readNBytes(length), StandardCharsets.UTF_8));
    }
}
