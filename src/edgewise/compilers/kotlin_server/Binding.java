import com.intellij.psi.*;
import java.util.*;
import org.jetbrains.kotlin.descriptors.*;
import org.jetbrains.kotlin.descriptors.impl.*;
import org.jetbrains.kotlin.descriptors.synthetic.SyntheticMemberDescriptor;
import org.jetbrains.kotlin.lexer.KtTokens;
import org.jetbrains.kotlin.psi.*;
import org.jetbrains.kotlin.psi.psiUtil.KtPsiUtilKt;
import org.jetbrains.kotlin.resolve.*;
import org.jetbrains.kotlin.resolve.calls.model.*;
import org.jetbrains.kotlin.resolve.calls.util.CallUtilKt;
import org.jetbrains.kotlin.resolve.source.PsiSourceElement;
import org.jetbrains.kotlin.synthetic.SyntheticJavaPropertyDescriptor;
import org.jetbrains.kotlin.types.KotlinType;
import org.jetbrains.kotlin.types.KotlinTypeKt;
import org.jetbrains.kotlin.types.error.ErrorUtils;

/** What the name at a place means, and where that is declared. */
final class Binding {
    /** Null if the compiler does not know. Of a variable that is called, this is the variable. */
    static DeclarationDescriptor meaning(BindingContext context, KtReferenceExpression name) {
        KtExpression receiver = name instanceof KtSimpleNameExpression simple ? KtPsiUtilKt.getReceiverExpression(simple) : null;
        // On a receiver of a missing library's type, any extension of the name would seem to fit.
        if (receiver != null && isBroken(context.getType(receiver))) {
            return null;
        }
        DeclarationDescriptor found = context.get(BindingContext.SHORT_REFERENCE_TO_COMPANION_OBJECT, name);
        if (found == null) {
            found = call(context, name) instanceof VariableAsFunctionResolvedCall both
                    ? both.getVariableCall().getResultingDescriptor()
                    : context.get(BindingContext.REFERENCE_TARGET, name);
        }
        if (found instanceof SyntheticJavaPropertyDescriptor property) {
            found = operator(name) == KtTokens.EQ && property.getSetMethod() != null ? property.getSetMethod() : property.getGetMethod();
        }
        return found == null || ErrorUtils.isError(found) ? null : found;
    }

    static ResolvedCall<?> call(BindingContext context, KtReferenceExpression name) {
        return CallUtilKt.getResolvedCall(name, context);
    }

    /** The operator whose first operand ends in this name, if there is one. */
    static Object operator(PsiElement name) {
        PsiElement whole = name.getParent() instanceof KtQualifiedExpression outer && outer.getSelectorExpression() == name ? outer : name;
        return whole.getParent() instanceof KtBinaryExpression binary && binary.getLeft() == whole ? binary.getOperationToken()
                : whole.getParent() instanceof KtUnaryExpression unary ? unary.getOperationToken() : null;
    }

    static boolean isBroken(KotlinType type) {
        return type != null && KotlinTypeKt.isError(type);
    }

    /** The names that declare it in the project. A constructor stands for its class. */
    static List<PsiElement> declarations(DeclarationDescriptor meant) {
        meant = meant.getOriginal();
        if (meant instanceof TypeAliasConstructorDescriptor alias) {
            return declarations(alias.getTypeAliasDescriptor());
        } else if (meant instanceof ConstructorDescriptor constructor) {
            return declarations(constructor.getConstructedClass());
        } else if (meant instanceof ImportedFromObjectCallableDescriptor<?> imported) {
            return declarations(imported.getCallableFromObject());
        } else if (meant instanceof SyntheticMemberDescriptor<?> synthetic) {
            return declarations(synthetic.getBaseDescriptorForSynthetic());
        } else if (meant instanceof CallableMemberDescriptor member && member.getKind() != CallableMemberDescriptor.Kind.DECLARATION) {
            boolean isInherited = member.getKind() != CallableMemberDescriptor.Kind.SYNTHESIZED;
            return member.getOverriddenDescriptors().stream().filter(each -> isInherited).flatMap(each -> declarations(each).stream()).distinct().limit(1).toList();
        }
        PsiElement declared = meant instanceof DeclarationDescriptorWithSource own && own.getSource() instanceof PsiSourceElement source ? source.getPsi() : null;
        PsiElement name = declared instanceof PsiNameIdentifierOwner named && !(declared instanceof PsiCompiledElement) ? named.getNameIdentifier() : null;
        return name == null ? List.of() : List.of(name);
    }
}
