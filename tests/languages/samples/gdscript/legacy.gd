class Line:
	func append(text):
		pass

func add(item):
	pass

func recount():
	pass
