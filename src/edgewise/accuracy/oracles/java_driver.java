import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.io.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;
import java.util.stream.Stream;
import javax.lang.model.element.*;
import javax.lang.model.type.*;
import javax.lang.model.util.*;
import javax.tools.*;

/**
 * Attributes the numbered source files in a folder, which is the first argument.
 * The second is Lombok's jar or is empty, and the rest are the class path.
 * Prints one line for each site: its kind, file, offset and name, then its target's file, offset and name,
 * unless the target is outside those files.
 */
class Driver extends TreePathScanner<Void, Void> {
    static final Map<Element, String> places = new HashMap<>();
    /** javac takes an overload on a type that it cannot find for a duplicate, and leaves it out of its class. */
    static final List<Element> dropped = new ArrayList<>();
    /** The trees that were parsed. Lombok adds others, and gives them the position of its annotation. */
    static final Set<Tree> parsed = Collections.newSetFromMap(new IdentityHashMap<>());
    static boolean compiles = true;
    static final PrintWriter out = new PrintWriter(new OutputStreamWriter(System.out, StandardCharsets.UTF_8));
    static Trees trees;
    static Elements elements;
    static Types types;

    final CompilationUnitTree unit;
    final String file, text;
    /** Where an import fails, javac falls back on a class of the same name in the file's package. */
    final Set<String> failedImports = new HashSet<>();

    Driver(CompilationUnitTree unit) throws IOException {
        this.unit = unit;
        file = numberOf(unit.getSourceFile());
        text = unit.getSourceFile().getCharContent(true).toString();
    }

    public static void main(String[] arguments) throws IOException {
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        var manager = compiler.getStandardFileManager(null, null, StandardCharsets.UTF_8);
        manager.setLocation(StandardLocation.CLASS_PATH, Arrays.stream(arguments).skip(2).map(File::new).toList());
        // Or else a jar on the class path could start a compiler plug-in.
        boolean lombok = !arguments[1].isEmpty();
        manager.setLocation(StandardLocation.ANNOTATION_PROCESSOR_PATH,
                lombok ? List.of(new File(arguments[1])) : List.of());
        manager.setLocation(StandardLocation.CLASS_OUTPUT, List.of(new File(arguments[0])));
        var sources = Files.walk(Path.of(arguments[0])).filter(each -> each.toString().endsWith(".java"))
                .sorted().toArray(Path[]::new);
        DiagnosticListener<JavaFileObject> listener = problem -> {
            if (problem.getKind() != Diagnostic.Kind.ERROR) return;
            compiles = false;
            String number = problem.getSource() == null ? "" : numberOf(problem.getSource());
            out.println("error\t" + problem.getCode() + "\t" + number);
        };
        var options = List.of(lombok ? "-implicit:none" : "-proc:none", "-Xmaxerrs", "1000000", "-nowarn",
                "-XDshould-stop.ifError=FLOW");
        var task = (JavacTask) compiler.getTask(null, manager, listener, options, null,
                manager.getJavaFileObjects(sources));
        trees = Trees.instance(task);
        elements = task.getElements();
        types = task.getTypes();
        List<Driver> drivers = new ArrayList<>();
        for (CompilationUnitTree unit : task.parse()) drivers.add(new Driver(unit));
        for (Driver driver : drivers) new TreeScanner<Void, Void>() {
            @Override public Void scan(Tree tree, Void none) {
                parsed.add(tree);
                return super.scan(tree, none);
            }
        }.scan(driver.unit, null);
        task.analyze();
        for (Driver driver : drivers) driver.new Declarations().scan(driver.unit, null);
        for (Driver driver : drivers) driver.scan(driver.unit, null);
        out.println("version\t" + Runtime.version().feature());
        out.flush();
    }

    static String numberOf(JavaFileObject source) {
        return Path.of(source.toUri()).getParent().getFileName().toString();
    }

    /** Notes where each class, method and field is declared. */
    class Declarations extends TreePathScanner<Void, Void> {
        int lastFieldStart = -1, lastFieldEnd;

        void note(int name) {
            Element element = trees.getElement(getCurrentPath());
            if (element != null && name >= 0 && parsed.contains(getCurrentPath().getLeaf())) {
                Element named = element.getKind() == ElementKind.CONSTRUCTOR ? element.getEnclosingElement() : element;
                places.put(element, file + "\t" + name + "\t" + named.getSimpleName());
            }
        }

        @Override public Void visitClass(ClassTree tree, Void none) {
            note(find(tree.getSimpleName(), Math.max(start(tree), end(tree.getModifiers()))));
            return super.visitClass(tree, none);
        }

        @Override public Void visitMethod(MethodTree tree, Void none) {
            Element method = trees.getElement(getCurrentPath());
            note(nameOf(tree, method));
            if (method != null && !method.getEnclosingElement().getEnclosedElements().contains(method)) {
                dropped.add(method);
            }
            return super.visitMethod(tree, none);
        }

        @Override public Void visitVariable(VariableTree tree, Void none) {
            if (getCurrentPath().getParentPath().getLeaf() instanceof ClassTree) {
                Tree type = tree.getType();
                while (type instanceof ArrayTypeTree array) type = array.getType();
                // In `int a = b, b`, the second field begins where the first does.
                int from = Math.max(Math.max(start(tree), end(tree.getModifiers())), end(type));
                note(find(tree.getName(), start(tree) == lastFieldStart ? lastFieldEnd : from));
                int start = start(tree), end = end(tree);
                super.visitVariable(tree, none);
                lastFieldStart = start;
                lastFieldEnd = end;
                return null;
            }
            return super.visitVariable(tree, none);
        }
    }

    int start(Tree tree) {
        return (int) trees.getSourcePositions().getStartPosition(unit, tree);
    }

    /** Negative for what the compiler or Lombok added. */
    int end(Tree tree) {
        return tree == null || !parsed.contains(tree) ? -1 : (int) trees.getSourcePositions().getEndPosition(unit, tree);
    }

    /** The offset of the next word with this spelling, outside comments. */
    int find(CharSequence name, int from) {
        for (int at = from; at >= 0 && at < text.length() && name.length() > 0; at++) {
            int word = at;
            while (at < text.length() && Character.isJavaIdentifierPart(text.charAt(at))) at++;
            if (text.substring(word, at).contentEquals(name)) return word;
            if (text.startsWith("/*", at)) at = text.indexOf("*/", at + 2) + 1;
            else if (text.startsWith("//", at)) at = text.indexOf('\n', at);
            if (at < word) break;
        }
        return -1;
    }

    int nameOf(MethodTree tree, Element method) {
        if (method == null || end(tree) < 0) return -1;
        int from = Math.max(start(tree), end(tree.getModifiers()));
        if (tree.getReturnType() == null) return find(method.getEnclosingElement().getSimpleName(), from);
        Tree result = tree.getReturnType();
        while (result instanceof ArrayTypeTree array) result = array.getType();
        return find(tree.getName(), Math.max(from, end(result)));
    }

    /** The identifier or selection that ends a type's name. */
    static Tree bare(Tree tree) {
        if (tree instanceof ParameterizedTypeTree generic) return bare(generic.getType());
        return tree instanceof AnnotatedTypeTree annotated ? bare(annotated.getUnderlyingType()) : tree;
    }

    static String lastName(Tree tree) {
        if (tree instanceof MemberReferenceTree reference) return reference.getName().toString();
        if (tree instanceof MemberSelectTree select) return select.getIdentifier().toString();
        return tree instanceof IdentifierTree identifier ? identifier.getName().toString() : "";
    }

    void site(String kind, Tree named, Element target) {
        String name = lastName(named);
        int offset = end(named) - name.length();
        if (!name.isEmpty() && text.startsWith(name, offset)) print(kind, offset, name, target);
    }

    void print(String kind, int offset, String name, Element target) {
        String place = target == null ? null : placeOf(target);
        out.println(kind + "\t" + file + "\t" + offset + "\t" + name + (place == null ? "" : "\t" + place));
    }

    /** What the compiler or Lombok adds stands at the field that it is named after, or else at the class around it. */
    static String placeOf(Element target) {
        if (places.containsKey(target) || target.getKind().isField()) return places.get(target);
        Element field = fieldBehind(target);
        return places.get(field == null ? writtenAround(target) : field);
    }

    static Element writtenAround(Element member) {
        Element around = member.getEnclosingElement();
        return around == null || places.containsKey(around) ? around : writtenAround(around);
    }

    static Element fieldBehind(Element method) {
        Element owner = writtenAround(method);
        if (method.getKind() != ElementKind.METHOD || owner == null) return null;
        String name = method.getSimpleName().toString(), stem = name.replaceFirst("^(get|set|is|with|clear)(?=[^a-z])", "");
        List<Element> members = new ArrayList<>(owner.getEnclosedElements());
        // A builder that is begun by hand has the fields of the class around it.
        if (owner.getSimpleName().toString().endsWith("Builder") && places.containsKey(owner.getEnclosingElement())) {
            members.addAll(owner.getEnclosingElement().getEnclosedElements());
        }
        for (String wanted : List.of(name, stem, "is" + stem, name + "s", name + "es", name.replaceFirst("y$", "ies"))) {
            for (Element field : ElementFilter.fieldsIn(members)) {
                boolean isConstant = field.getKind() == ElementKind.ENUM_CONSTANT;
                if (!isConstant && places.containsKey(field) && field.getSimpleName().toString().equalsIgnoreCase(wanted)) {
                    return field;
                }
            }
        }
        return null;
    }

    TreePath below(Tree child) {
        return new TreePath(getCurrentPath(), child);
    }

    /** Beside a type that it cannot find, javac picks any overload. */
    void call(String kind, Tree named, Element target, List<? extends Tree> arguments) {
        if (end(named) < 0) return;
        boolean bound = false;
        if (target instanceof ExecutableElement method && method.getEnclosingElement() instanceof TypeElement owner) {
            boolean blind = arguments.stream().map(each -> trees.getTypeMirror(below(each))).anyMatch(Driver::isBroken)
                    || method.getParameters().stream().anyMatch(each -> isBroken(each.asType()));
            bound = !(blind && isOverloaded(owner, target)) && !hasDroppedNamesake(method) && !isMistaken(owner);
        }
        if (!bound) {
            if (kind.equals("call")) out.println("unjudged");
            return;
        }
        site(kind, named, target);
        if (!places.containsKey(target) && fieldBehind(target) != null) {
            boolean reads = ((ExecutableElement) target).getParameters().isEmpty() && !lastName(named).startsWith("clear");
            site(reads ? "read" : "write", named, target);
        }
    }

    static boolean isOverloaded(TypeElement owner, Element method) {
        // The list of all members lacks those that name a type that javac cannot find.
        return !compiles && (isBroken(owner.asType())
                || Stream.concat(elements.getAllMembers(owner).stream(), owner.getEnclosedElements().stream())
                        .anyMatch(each -> each != method && each.getSimpleName().equals(method.getSimpleName())));
    }

    static boolean hasDroppedNamesake(Element method) {
        return dropped.stream().filter(each -> each.getSimpleName().equals(method.getSimpleName())).anyMatch(
                each -> method.getKind() == ElementKind.CONSTRUCTOR
                        ? each.getEnclosingElement() == method.getEnclosingElement()
                        : types.isSubtype(rawOwner(each), rawOwner(method))
                                || types.isSubtype(rawOwner(method), rawOwner(each)));
    }

    boolean isMistaken(TypeElement type) {
        return places.containsKey(type) && failedImports.contains(type.getSimpleName().toString());
    }

    static boolean isBroken(TypeMirror type) {
        if (type instanceof ArrayType array) return isBroken(array.getComponentType());
        return type == null || type.getKind() == TypeKind.ERROR;
    }

    @Override public Void visitImport(ImportTree tree, Void none) {
        Tree name = tree.getQualifiedIdentifier();
        if (!tree.isStatic() && !lastName(name).equals("*") && isBroken(trees.getTypeMirror(below(name)))) {
            failedImports.add(lastName(name));
        }
        return null;
    }

    @Override public Void visitMethodInvocation(MethodInvocationTree tree, Void none) {
        call("call", tree.getMethodSelect(), trees.getElement(below(tree.getMethodSelect())), tree.getArguments());
        return super.visitMethodInvocation(tree, none);
    }

    @Override public Void visitNewClass(NewClassTree tree, Void none) {
        Tree named = bare(tree.getIdentifier());
        Element target = trees.getElement(getCurrentPath());
        if (tree.getClassBody() != null && target instanceof ExecutableElement) {
            var made = (TypeElement) target.getEnclosingElement();
            if (!made.getInterfaces().isEmpty()) {
                site("call", named, types.asElement(made.getInterfaces().get(0)));
                return super.visitNewClass(tree, none);
            }
            target = chainedFrom(trees.getPath(target));
        }
        call("call", named, target, tree.getArguments());
        return super.visitNewClass(tree, none);
    }

    /** The constructor that an anonymous class's own one calls. */
    static Element chainedFrom(TreePath path) {
        if (path == null || !(path.getLeaf() instanceof MethodTree constructor)) return null;
        for (StatementTree statement : constructor.getBody().getStatements()) {
            if (statement instanceof ExpressionStatementTree expression
                    && expression.getExpression() instanceof MethodInvocationTree call) {
                return trees.getElement(new TreePath(path, call.getMethodSelect()));
            }
        }
        return null;
    }

    @Override public Void visitMemberReference(MemberReferenceTree tree, Void none) {
        boolean constructs = tree.getMode() == MemberReferenceTree.ReferenceMode.NEW;
        Tree named = constructs ? bare(tree.getQualifierExpression()) : tree;
        call("reference", named, trees.getElement(getCurrentPath()), List.of());
        return super.visitMemberReference(tree, none);
    }

    @Override public Void visitIdentifier(IdentifierTree tree, Void none) {
        typeName(tree);
        access(tree);
        return null;
    }

    @Override public Void visitMemberSelect(MemberSelectTree tree, Void none) {
        typeName(tree);
        access(tree);
        return super.visitMemberSelect(tree, none);
    }

    /** A field or an enum's constant, which is read, written or both. */
    void access(Tree tree) {
        Element field = trees.getElement(getCurrentPath());
        if (field == null || !field.getKind().isField() || Set.of("this", "super", "class").contains(lastName(tree))) return;
        TreePath whole = getCurrentPath();
        while (whole.getParentPath().getLeaf() instanceof ParenthesizedTree) whole = whole.getParentPath();
        Tree user = whole.getParentPath().getLeaf(), leaf = whole.getLeaf();
        boolean assigned = user instanceof AssignmentTree plain && plain.getVariable() == leaf;
        boolean updated = user instanceof CompoundAssignmentTree compound && compound.getVariable() == leaf
                || user.getKind().name().endsWith("CREMENT");
        if (!assigned) site("read", tree, field);
        if (assigned || updated) site("write", tree, field);
    }

    void typeName(Tree tree) {
        if (!(trees.getElement(getCurrentPath()) instanceof TypeElement type) || isBroken(type.asType())) return;
        if (isMistaken(type)) return;
        TreePath whole = getCurrentPath();
        while (bare(whole.getParentPath().getLeaf()) == tree) whole = whole.getParentPath();
        Tree user = whole.getParentPath().getLeaf(), leaf = whole.getLeaf();
        if (user instanceof NewClassTree made && made.getIdentifier() == leaf) return;
        if (user instanceof MemberReferenceTree reference && reference.getName().contentEquals("<init>")) return;
        if (user instanceof ClassTree heir && (heir.getExtendsClause() == leaf
                || heir.getImplementsClause().contains(leaf))) {
            boolean alike = heir.getExtendsClause() == leaf || heir.getKind() == Tree.Kind.INTERFACE;
            site(alike ? "inherits" : "implements", tree, type);
        } else if (!(user instanceof VariableTree variable && end(variable) < 0)) {
            site("type_ref", tree, type);
        }
    }

    @Override public Void visitMethod(MethodTree tree, Void none) {
        Element element = trees.getElement(getCurrentPath());
        int offset = nameOf(tree, element);
        if (offset >= 0 && element.getKind() == ElementKind.METHOD && element instanceof ExecutableElement method
                && method.getParameters().stream().noneMatch(each -> isBroken(each.asType()))
                && !hasDroppedNamesake(method)) {
            var owner = (TypeElement) method.getEnclosingElement();
            Set<Element> all = new LinkedHashSet<>();
            collectOverridden(method, owner.asType(), all);
            var nearest = all.stream().filter(places::containsKey).filter(one -> all.stream().noneMatch(
                    other -> other != one && types.isSubtype(rawOwner(other), rawOwner(one)))).toList();
            for (Element target : nearest) print("overrides", offset, tree.getName().toString(), target);
            if (nearest.isEmpty()) print("overrides", offset, tree.getName().toString(), null);
        }
        return super.visitMethod(tree, none);
    }

    static TypeMirror rawOwner(Element member) {
        return types.erasure(member.getEnclosingElement().asType());
    }

    static void collectOverridden(ExecutableElement method, TypeMirror type, Set<Element> found) {
        for (TypeMirror base : types.directSupertypes(type)) {
            if (base.getKind() != TypeKind.DECLARED) continue;
            for (ExecutableElement other : ElementFilter.methodsIn(types.asElement(base).getEnclosedElements())) {
                if (elements.overrides(method, other, (TypeElement) method.getEnclosingElement())) found.add(other);
            }
            collectOverridden(method, base, found);
        }
    }
}
