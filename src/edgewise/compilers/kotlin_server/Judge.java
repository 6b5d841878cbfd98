import com.intellij.psi.PsiElement;
import com.intellij.psi.util.PsiTreeUtil;
import java.io.IOException;
import java.io.PrintStream;
import java.util.*;
import org.jetbrains.kotlin.config.KotlinCompilerVersion;
import org.jetbrains.kotlin.descriptors.*;
import org.jetbrains.kotlin.lexer.KtTokens;
import org.jetbrains.kotlin.psi.*;
import org.jetbrains.kotlin.resolve.BindingContext;
import org.jetbrains.kotlin.resolve.calls.model.*;

/** Prints each site that the compiler binds without an error, as a line of JSON. Columns are in UTF-16 units. */
final class Judge {
    private final Analysis analysis;
    private final PrintStream output;
    private int unjudged;

    Judge(Analysis analysis, PrintStream output) {
        this.analysis = analysis;
        this.output = output;
    }

    void print() throws IOException {
        for (String path : analysis.sources) {
            KtFile file = analysis.analysed(path);
            for (KtSimpleNameExpression name : PsiTreeUtil.findChildrenOfType(file, KtSimpleNameExpression.class)) {
                if (name.getIdentifier() != null && name.getTextLength() > 0 && PsiTreeUtil.getParentOfType(name, KtImportDirective.class, KtPackageDirective.class) == null) {
                    name(name);
                }
            }
            for (KtNamedFunction function : PsiTreeUtil.findChildrenOfType(file, KtNamedFunction.class)) {
                FunctionDescriptor own = analysis.context().get(BindingContext.FUNCTION, function);
                if (own != null && !own.getOverriddenDescriptors().isEmpty()) {
                    write("overrides", function.getNameIdentifier(), own.getOverriddenDescriptors());
                }
            }
        }
        output.println(Json.write(Map.of("oracle", "kotlinc " + KotlinCompilerVersion.VERSION, "unjudged", unjudged)));
    }

    private void name(KtSimpleNameExpression name) {
        DeclarationDescriptor meant = Binding.meaning(analysis.context(), name);
        PsiElement parent = name.getParent();
        boolean isCalled = name instanceof KtOperationReferenceExpression || parent instanceof KtCallExpression call && call.getCalleeExpression() == name;
        if (isCalled && !(meant instanceof VariableDescriptor)) {
            if (meant != null && isSound(Binding.call(analysis.context(), name))) {
                write("call", name, List.of(meant));
            } else {
                unjudged++;
            }
        } else if (meant == null || meant instanceof TypeParameterDescriptor) {
            return;
        } else if (parent instanceof KtUserType type && !(type.getParent() instanceof KtUserType) && !(meant instanceof PackageViewDescriptor)) {
            PsiElement above = type.getParent().getParent();
            boolean isBase = (above instanceof KtConstructorCalleeExpression ? above.getParent() : above) instanceof KtSuperTypeListEntry;
            KtClassOrObject deriving = PsiTreeUtil.getParentOfType(name, KtClassOrObject.class);
            write(isBase && deriving.getNameIdentifier() != null && !(deriving instanceof KtEnumEntry) ? "inherits" : "type_ref", name, List.of(meant));
        } else if (meant instanceof FunctionDescriptor && !(meant instanceof ConstructorDescriptor) && parent instanceof KtCallableReferenceExpression) {
            write("reference", name, List.of(meant));
        } else if (meant instanceof PropertyDescriptor || meant instanceof ClassDescriptor entry && entry.getKind() == ClassKind.ENUM_ENTRY) {
            access(name, meant);
        }
    }

    private void access(KtSimpleNameExpression name, DeclarationDescriptor meant) {
        Object operator = Binding.operator(name);
        boolean isUpdated = operator == KtTokens.PLUSPLUS || operator == KtTokens.MINUSMINUS || Arrays.asList(KtTokens.AUGMENTED_ASSIGNMENTS.getTypes()).contains(operator);
        if (operator != KtTokens.EQ && !name.getReferencedName().equals("field")) {
            write("read", name, List.of(meant));
        }
        if (operator == KtTokens.EQ || isUpdated && meant instanceof PropertyDescriptor property && property.isVar()) {
            write("write", name, List.of(meant));
        }
    }

    /** With an argument of a missing library's type, any overload would seem to fit. */
    private boolean isSound(ResolvedCall<?> call) {
        return call != null && call.getStatus().isSuccess() && call.getCall().getValueArguments().stream()
                .map(ValueArgument::getArgumentExpression)
                .noneMatch(each -> each != null && Binding.isBroken(analysis.context().getType(each)));
    }

    private void write(String kind, PsiElement name, Collection<? extends DeclarationDescriptor> meant) {
        List<Object> targets = new ArrayList<>();
        for (PsiElement declared : meant.stream().flatMap(each -> Binding.declarations(each).stream()).toList()) {
            int line = analysis.position(declared.getContainingFile(), declared.getTextRange().getStartOffset())[0];
            targets.add(List.of(analysis.path(declared.getContainingFile()), line + 1, declared.getText().replace("`", "")));
        }
        int quote = name.getText().startsWith("`") ? 1 : 0;
        int[] at = analysis.position(name.getContainingFile(), name.getTextRange().getStartOffset() + quote);
        output.println(Json.write(List.of(kind, analysis.path(name.getContainingFile()), at[0] + 1, at[1], name.getText().replace("`", ""), targets)));
    }
}
