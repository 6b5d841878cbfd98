// Prints what the TypeScript 5 compiler binds each site to. Input: {compiler, root, paths} as JSON.
"use strict";
const fs = require("fs");
const { isBuiltin } = require("module");
const paths = require("path");
const request = JSON.parse(fs.readFileSync(0, "utf8"));
const ts = require(request.compiler);
const indexed = new Set(request.paths);
const relative = (file) => paths.relative(request.root, file).split(paths.sep).join("/");
const sites = [];
let unjudged = 0;
const manifest = ts.readConfigFile(paths.join(request.root, "package.json"), ts.sys.readFile).config ?? {};
const dependencies = new Set(
  Object.keys({ ...manifest.dependencies, ...manifest.devDependencies, ...manifest.peerDependencies }),
);

const DEFAULTS = { jsx: ts.JsxEmit.Preserve, target: ts.ScriptTarget.ESNext, noImplicitThis: true };
const FORCED = {
  allowJs: true,
  noEmit: true,
  composite: false,
  maxNodeModuleJsDepth: 0,
  module: ts.ModuleKind.Preserve,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
};

function configOf(path) {
  for (let folder = paths.dirname(path); ; folder = paths.dirname(folder)) {
    for (const name of ["tsconfig.json", "jsconfig.json"]) {
      const file = paths.join(request.root, folder, name);
      if (fs.existsSync(file)) return file;
    }
    if (folder === ".") return "";
  }
}

function optionsOf(config, followReferences = true) {
  const host = { ...ts.sys, readDirectory: () => [], onUnRecoverableConfigFileDiagnostic() {} };
  const parsed = config && ts.getParsedCommandLineOfConfigFile(config, {}, host);
  if (!parsed) return {};
  const references = followReferences ? (parsed.projectReferences ?? []).map(ts.resolveProjectReferencePath) : [];
  const beside = references.filter((file) => paths.dirname(file) === paths.dirname(config));
  return Object.assign({}, ...beside.map((file) => optionsOf(file, false)).reverse(), parsed.options);
}

function position(node) {
  const file = node.getSourceFile();
  const start = node.getStart();
  const { line, character } = file.getLineAndCharacterOfPosition(start);
  return [line + 1, [...file.text.slice(start - character, start)].length + 1];
}

function unwrapped(node) {
  const wraps = [ts.isParenthesizedExpression, ts.isAsExpression, ts.isSatisfiesExpression, ts.isNonNullExpression];
  while (node && wraps.some((test) => test(node))) node = node.expression;
  return node;
}

const lastName = (node) =>
  ts.isPropertyAccessExpression(node) ? node.name : ts.isQualifiedName(node) ? node.right : node;
const isName = (node) => ts.isIdentifier(node) || ts.isPrivateIdentifier(node);
const isOutside = (declaration) => !indexed.has(relative(declaration.getSourceFile().fileName));
const isFunctionValue = (node) =>
  ts.isArrowFunction(node) || ts.isFunctionExpression(node) || ts.isClassExpression(node);
const isRunnable = (node) =>
  ts.isFunctionDeclaration(node) ||
  ts.isMethodDeclaration(node) ||
  ts.isMethodSignature(node) ||
  ts.isClassLike(node) ||
  isFunctionValue(node);
const isType = (node) =>
  ts.isClassLike(node) ||
  ts.isInterfaceDeclaration(node) ||
  ts.isTypeAliasDeclaration(node) ||
  ts.isEnumDeclaration(node) ||
  ts.isEnumMember(node);

const isVariable = (node) => ts.isVariableDeclaration(node) || ts.isBindingElement(node);
const isLiteralMember = (node) => ts.isPropertyAssignment(node) || ts.isShorthandPropertyAssignment(node);
const isAssignedMember = (node) => ts.isBinaryExpression(node) || ts.isPropertyAccessExpression(node);

/** Whether a variable stands at the top of a module or a namespace. */
function isTopVariable(declaration) {
  const root = ts.getRootDeclaration(declaration);
  const statement = root.parent.parent;
  if (!ts.isVariableDeclaration(root) || !statement || !ts.isVariableStatement(statement)) return false;
  return ts.isSourceFile(statement.parent) || ts.isModuleBlock(statement.parent);
}

/** Whether an object literal is a constant: the value of a top variable or a class's field, or nested in such. */
function isConstantObject(literal) {
  let outer = literal.parent;
  const isFrozen = (node) => ts.isCallExpression(node) && node.expression.getText() === "Object.freeze";
  while (unwrapped(outer) !== outer || isFrozen(outer)) outer = outer.parent;
  if (ts.isPropertyAssignment(outer)) return isConstantObject(outer.parent);
  if (ts.isVariableDeclaration(outer)) return ts.isIdentifier(outer.name) && isTopVariable(outer);
  return ts.isPropertyDeclaration(outer) || ts.isExportAssignment(outer);
}

/** Whether a declaration holds data that is no local: a field, an enum member, or a top variable or its member. */
function isStored(declaration) {
  if (!ts.getNameOfDeclaration(declaration) || ts.isInJSDoc(declaration)) return false;
  if (valueOf(declaration) && isFunctionValue(valueOf(declaration))) return false;
  if (isVariable(declaration)) return isTopVariable(declaration);
  if (isLiteralMember(declaration)) return isConstantObject(declaration.parent);
  if (isAssignedMember(declaration)) {
    const owner = (declaration.left ?? declaration).expression;
    return ts.isThis(owner) || !ts.findAncestor(declaration, ts.isFunctionLike);
  }
  return (
    ts.isPropertyDeclaration(declaration) ||
    ts.isPropertySignature(declaration) ||
    ts.isEnumMember(declaration) ||
    ts.isParameterPropertyDeclaration(declaration, declaration.parent)
  );
}

/** Whether an expression is called, is a tag or is a base class. Those are sites of other kinds. */
function isCallee(node) {
  while (unwrapped(node.parent) !== node.parent && node.parent.expression === node) node = node.parent;
  const outer = node.parent;
  const calls = [ts.isCallExpression, ts.isNewExpression, ts.isDecorator, ts.isExpressionWithTypeArguments];
  return (calls.some((test) => test(outer)) && outer.expression === node) || outer.tag === node || outer.tagName === node;
}

/** How an expression is used: `x += 1` both reads and writes. */
function accessesOf(node) {
  if (ts.isDeleteExpression(node.parent)) return ["write"];
  if (!ts.isAssignmentTarget(node)) return ["read"];
  return ts.getAssignmentTargetKind(node) === ts.AssignmentKind.Definite && !isLogicalAssignment(node.parent)
    ? ["write"]
    : ["read", "write"];
}

const isLogicalAssignment = (node) =>
  ts.isBinaryExpression(node) && ts.isLogicalOrCoalescingAssignmentOperator(node.operatorToken.kind);

/** The expression that a declaration gives its name. */
function valueOf(declaration) {
  let value = declaration.initializer ?? (ts.isExportAssignment(declaration) ? declaration.expression : undefined);
  if (ts.isParameter(declaration) || ts.isBindingElement(declaration)) return undefined;
  if (ts.isBinaryExpression(declaration)) value = declaration.right;
  else if (ts.isPropertyAccessExpression(declaration) && ts.isBinaryExpression(declaration.parent))
    value = declaration.parent.right;
  value = unwrapped(value);
  while (value && ts.isBinaryExpression(value) && value.operatorToken.kind === ts.SyntaxKind.EqualsToken)
    value = unwrapped(value.right);
  return value;
}

function spelling(declaration) {
  const name = ts.getNameOfDeclaration(declaration) ?? declaration;
  const line = position(lastName(name))[0];
  const text = name === declaration ? "<anonymous>" : lastName(name).getText();
  const path = relative(declaration.getSourceFile().fileName);
  return { path, line, start: Math.min(line, position(declaration)[0]), name: text };
}

function judgeProgram(program, files) {
  const checker = program.getTypeChecker();
  const dealiased = (symbol) =>
    symbol && symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
  const declarationsAt = (node) => dealiased(checker.getSymbolAtLocation(node))?.declarations ?? [];

  function add(kind, name, targets) {
    const path = relative(name.getSourceFile().fileName);
    const [line, column] = position(name);
    sites.push({ kind, path, line, column, name: name.getText(), targets: targets.map(spelling) });
  }

  /** The definitions that a called name stands for: none for a plain value, undefined if that is not known. */
  function definitions(name) {
    const declared = declarationsAt(name);
    if (!declared.length) return isFromDependency(name) ? [] : undefined;
    const own = declared.filter((each) => !isOutside(each));
    const direct = own.filter((each) => isRunnable(each) || (valueOf(each) && isFunctionValue(valueOf(each))));
    if (direct.length || !own.length) return direct;
    if (own.every(ts.isParameter)) return [];
    // A constant or a property that is another name for a function stands for that function.
    const behind = (checker.getTypeAtLocation(name).getNonNullableType().symbol?.declarations ?? []).filter(isRunnable);
    const holders = behind.map((each) => (ts.isPropertyDeclaration(each.parent) ? each.parent : each));
    const named = holders.filter((each) => !isOutside(each) && ts.getNameOfDeclaration(each));
    if (!named.length) return checker.getTypeAtLocation(name).flags & ts.TypeFlags.Any ? undefined : [];
    return own.every(isAlias) ? named : undefined;
  }

  /** Whether a name, or the one before its dot, is imported from a package that is wanted but not installed. */
  function isFromDependency(name) {
    const first =
      ts.isPropertyAccessExpression(name.parent) && name.parent.name === name ? name.parent.expression : name;
    const declaration = ts.isIdentifier(first) && checker.getSymbolAtLocation(first)?.declarations?.[0];
    const statement =
      declaration &&
      ts.findAncestor(
        declaration,
        (each) => ts.isImportDeclaration(each) || ts.isVariableDeclaration(each) || ts.isFunctionLike(each),
      );
    const required =
      statement?.initializer && ts.isRequireCall(statement.initializer, true) && statement.initializer.arguments[0];
    const specifier = (statement?.moduleSpecifier ?? required)?.text;
    return Boolean(specifier) && (isBuiltin(specifier) || dependencies.has(specifier));
  }

  function isAlias(declaration) {
    if (declaration.type || (ts.isVariableDeclaration(declaration) && declaration.parent.flags & ts.NodeFlags.Let))
      return false;
    if (ts.isBindingElement(declaration))
      return !declaration.initializer && ts.isVariableDeclaration(declaration.parent.parent);
    const value = ts.isShorthandPropertyAssignment(declaration) ? declaration.name : valueOf(declaration);
    return Boolean(value) && isName(lastName(value));
  }

  function judgeCall(callee) {
    const name = lastName(unwrapped(callee));
    if (name.kind === ts.SyntaxKind.SuperKeyword) {
      const base = ts.getEffectiveBaseTypeNode(ts.getContainingClass(name) ?? name);
      const classes = base ? declarationsAt(lastName(base.expression)) : [];
      if (classes.some(ts.isClassLike) || (classes.length && classes.every(isOutside)))
        add(
          "call",
          name,
          classes.filter((each) => !isOutside(each)),
        );
      else unjudged++;
    } else if (isName(name) && name.text !== "require") {
      const found = definitions(name);
      if (!found) return void unjudged++;
      // On a union, each member's method is a target; elsewhere the declarations are spellings of one.
      const receiver = ts.isPropertyAccessExpression(name.parent) && checker.getTypeAtLocation(name.parent.expression);
      const groups = new Map();
      for (const each of found) {
        const key = receiver && checker.getApparentType(receiver.getNonNullableType()).isUnion() ? each.parent : null;
        groups.set(key, [...(groups.get(key) ?? []), each]);
      }
      for (const group of found.length ? groups.values() : [[]]) add("call", name, group);
    }
  }

  function judgeType(kind, node) {
    const name = lastName(node);
    const declared = isName(name) ? declarationsAt(name) : [];
    if (declared.length && declared.every(isOutside)) add(kind, name, []);
    else if (declared.some(isType) && !declared.some(isOutside)) add(kind, name, declared.filter(isType));
  }

  function judgeOverride(method) {
    const bases = (method.parent.heritageClauses ?? []).flatMap((clause) =>
      clause.types.map((each) => checker.getTypeAtLocation(each)),
    );
    if (bases.some((base) => base.flags & ts.TypeFlags.Any)) return;
    const above = bases.map((base) =>
      (base.getProperty(method.name.text)?.declarations ?? []).filter((each) => !isOutside(each)),
    );
    const distinct = new Map(above.filter((group) => group.length).map((group) => [group[0], group]));
    for (const group of distinct.size ? distinct.values() : [[]]) add("overrides", method.name, group);
  }

  /** A name with several fields, as on a union, has a site for each. Assignments to one field spell one. */
  function judgeAccess(kinds, name, declared) {
    const own = [...new Set(declared)].filter((each) => !isOutside(each));
    if (!declared.length || !own.every(isStored) || own.some(isWrappedFunction)) return;
    const groups = new Map();
    for (const each of own) {
      const key = each.symbol ?? each;
      groups.set(key, [...(groups.get(key) ?? []), each]);
    }
    for (const kind of kinds) for (const group of own.length ? groups.values() : [[]]) add(kind, name, group);
  }

  /** `const f = wrap(() => {})` defines a function, unless its type says that it is none. */
  function isWrappedFunction(declaration) {
    const holdsFunction = (node) =>
      ts.isCallExpression(node) && node.arguments.map(unwrapped).some((a) => isFunctionValue(a) || holdsFunction(a));
    if (!valueOf(declaration) || !holdsFunction(valueOf(declaration))) return false;
    const type = checker.getTypeAtLocation(valueOf(declaration));
    return Boolean(type.flags & ts.TypeFlags.Any) || type.getCallSignatures().length > 0;
  }

  const propertyOf = (type, name) => checker.getApparentType(type.getNonNullableType()).getProperty(name);

  /** A key of an object literal or an attribute of a tag writes the member of the type that is expected there. */
  function judgeKey(holder, name) {
    const expected = checker.getContextualType(holder)?.getNonNullableType();
    if (!expected) return;
    const options = expected.isUnion() ? narrowed(holder, expected) : [expected];
    const declared = options.flatMap((each) => propertyOf(each, name.text)?.declarations ?? []);
    if (declared.every((each) => each.parent !== holder)) judgeAccess(["write"], name, declared);
  }

  /** The members of a union that the literal's own discriminants leave. */
  function narrowed(holder, union) {
    const left = union.types.filter((each) => !checker.isTypeInvalidDueToUnionDiscriminant(each, holder));
    return left.length ? left : union.types;
  }

  function judgeData(node) {
    if (ts.isPropertyAccessExpression(node)) {
      if (!isCallee(node)) judgeAccess(accessesOf(node), node.name, declarationsAt(node.name));
    } else if (ts.isElementAccessExpression(node) && ts.isStringLiteral(node.argumentExpression)) {
      if (!isCallee(node)) judgeAccess(accessesOf(node), node.argumentExpression, declarationsAt(node.argumentExpression));
    } else if (ts.isBindingElement(node) && ts.isObjectBindingPattern(node.parent) && !node.dotDotDotToken) {
      const name = node.propertyName ?? node.name;
      const isImport = ts.isBindingElementOfBareOrAccessedRequire(node);
      const property = ts.isIdentifier(name) && !isImport && propertyOf(checker.getTypeAtLocation(node.parent), name.text);
      if (property) judgeAccess(["read"], name, dealiased(property).declarations ?? []);
    } else if ((isLiteralMember(node) || ts.isJsxAttribute(node)) && ts.isIdentifier(node.name)) {
      if (ts.isAssignmentTarget(node.parent)) return;
      judgeKey(node.parent, node.name);
      const value = ts.isShorthandPropertyAssignment(node) && checker.getShorthandAssignmentValueSymbol(node);
      if (value) judgeAccess(["read"], node.name, dealiased(value).declarations ?? []);
    } else if (ts.isIdentifier(node) && node.parent.name !== node && ts.isExpressionNode(node) && !isCallee(node)) {
      const declared = declarationsAt(node).filter((each) => !isType(each) || ts.isClassLike(each));
      if (declared.every(isVariable) && !declared.some(isOutside)) judgeAccess(accessesOf(node), node, declared);
    }
  }

  function visit(node) {
    judgeData(node);
    if (ts.isCallExpression(node) || ts.isNewExpression(node)) judgeCall(node.expression);
    else if (ts.isTaggedTemplateExpression(node)) judgeCall(node.tag);
    else if (ts.isDecorator(node) && !ts.isCallExpression(node.expression)) judgeCall(node.expression);
    else if (ts.isJsxOpeningLikeElement(node) && !/^[a-z][\w:-]*$/.test(node.tagName.getText()))
      judgeCall(node.tagName);
    else if (ts.isTypeReferenceNode(node)) judgeType("type_ref", node.typeName);
    else if (ts.isHeritageClause(node)) {
      const kind = node.token === ts.SyntaxKind.ExtendsKeyword ? "inherits" : "implements";
      node.types.forEach((each) => judgeType(kind, each.expression));
    } else if (ts.isMethodDeclaration(node) && ts.isClassLike(node.parent) && node.body && ts.isIdentifier(node.name)) {
      if (!ts.isStatic(node)) judgeOverride(node);
    }
    ts.forEachChild(node, visit);
  }

  files
    .map((file) => program.getSourceFile(file))
    .filter(Boolean)
    .forEach(visit);
}

const projects = new Map();
for (const path of request.paths) {
  const config = configOf(path);
  if (!projects.has(config)) projects.set(config, []);
  projects.get(config).push(paths.join(request.root, path));
}
for (const [config, files] of projects) {
  judgeProgram(ts.createProgram(files, { ...DEFAULTS, ...optionsOf(config), ...FORCED }), files);
}
process.stdout.write(JSON.stringify({ oracle: `TypeScript ${ts.version}`, sites, unjudged }));
