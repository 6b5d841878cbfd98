def test_spring_in_kotlin(project):
    app = project(
        {
            "z/Paths.kt": 'package z\nobject Paths {\n    const val API = "/api"\n}\n',
            "z/Pets.kt": """
            package z
            import org.springframework.context.ApplicationEventPublisher
            import org.springframework.context.event.EventListener
            import org.springframework.web.bind.annotation.*

            @RestController
            @RequestMapping("${Paths.API}/pets")
            class Pets(private val events: ApplicationEventPublisher) {
                @GetMapping("", "/all")
                fun list() = events.publishEvent(Born())

                @GetMapping(ONE)
                fun one(@PathVariable id: Int) = id

                @RequestMapping(path = ["/{id}"], method = [RequestMethod.DELETE])
                fun remove(id: Int) {}

                @EventListener
                fun on(event: Born) {}

                @EventListener(Died::class)
                fun other() {}

                companion object {
                    const val ONE = "/{id:[0-9]+}"
                }
            }

            class Born
            class Died
            """,
            "z/Vets.kt": """
            package z
            import org.springframework.web.bind.annotation.PostMapping
            import org.springframework.web.bind.annotation.RequestMapping
            import org.springframework.web.bind.annotation.RestController

            @RestController
            @RequestMapping("/vets")
            class Vets(val x: Int) : Base() {
                constructor() : this(1) { }

                @PostMapping fun add() {}
            }
            """,
            "z/PetsTest.kt": """
            package z
            import org.springframework.test.web.servlet.request.MockMvcRequestBuilders.delete
            class PetsTest {
                fun removes() {
                    mvc.perform(delete("/api/pets/{id}", 1))
                }
            }
            """,
        }
    )
    assert app.routes() == {
        "GET /api/pets Pets.list",
        "GET /api/pets/all Pets.list",
        "GET /api/pets/{id} Pets.one",
        "DELETE /api/pets/{id} Pets.remove",
        "POST /vets Vets.add",
    }
    assert app.edges("spring") == {"Pets.kt:10 Pets.on", "PetsTest.kt:5 Pets.remove"}
