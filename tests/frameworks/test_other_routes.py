"""The routes of frameworks outside Python. The right answers are model-labelled from each framework's rules."""

# ruff: noqa: E501


def lines(text):
    return {line.strip() for line in text.strip().splitlines()}


def test_express_with_nested_mounts_a_loop_and_a_router_that_is_handed_over(project):
    app = project(
        {
            "app.js": """
            const express = require('express');
            const api = require('./routes');
            const app = express();
            app.use(express.json());
            app.use('/v1', api);
            require('./health')(app);
            app.get('/', (req, res) => res.send(greet()));
            app.get('port');
            function greet() {}
            """,
            "health.js": "module.exports = function (app) {\n  app.get('/health', function alive(req, res) {});\n};\n",
            "routes/index.js": """
            const { Router } = require('express');
            const users = require('./users');
            const router = Router();
            [{ path: '/users', route: users }].forEach((each) => { router.use(each.path, each.route); });
            module.exports = router;
            """,
            "routes/users.js": """
            const express = require('express');
            const controller = require('../controller');
            const router = express.Router();
            router.route('/').get(guard(), controller.list).post(controller.create);
            router.delete('/:id(\\\\d+)', controller.remove);
            module.exports = router;
            """,
            "controller.js": """
            const safely = (f) => (req, res, next) => f(req, res).catch(next);
            function list() {}
            const create = async () => {};
            async function remove() {}
            module.exports = { list, create, remove: safely(remove) };
            """,
            "app.test.js": """
            const request = require('supertest');
            const app = require('./app');
            test('lists', async () => {
              await request(app).get('/v1/users').expect(200);
              await request(app).delete(`/v1/users/${user.id}`);
            });
            """,
        }
    )
    assert app.routes() == lines("""
        GET / GET
        GET /health exports.alive
        GET /v1/users list
        POST /v1/users create
        DELETE /v1/users/{id} remove
    """)
    assert app.edges("fetch") == {"app.test.js:4 list", "app.test.js:5 remove"}
    assert [edge.source for edge in app.graph.callers("greet")] == ["app.js::GET"]


def test_requests_through_a_wrapper_a_base_and_a_generated_client(project):
    app = project(
        {
            "server.ts": """
            import express from "express";
            const app = express();
            function me() {} function one() {} function save() {}
            app.get("/api/users/me", me);
            app.get("/api/users/:id", one);
            app.put("/api/users/:id", save);
            """,
            "http.ts": """
            export function call(path: string, method = "GET") {
              return fetch(`/api${path}`, { method });
            }
            """,
            "page.ts": """
            import axios from "axios";
            import { call } from "./http";
            const backend = axios.create({ baseURL: "/api" });
            export const a = () => call("/users/me");
            export const b = (id: number) => call(`/users/${id}`, "PUT");
            export const c = (id: number) => backend.get("/users/" + id);
            export const d = () => fetch("https://example.com/api/users/me");
            export const e = () => fetch(`${process.env.HOST}/api/users/7?full=1`);
            export const f = () => __request(OpenAPI, { method: "PUT", url: "/api/users/{id}" });
            export const g = (cache: Map<string, string>) => cache.get("users");
            """,
        }
    )
    assert app.edges("fetch") == {f"page.ts:{each}" for each in ("4 me", "5 save", "6 one", "8 one", "9 save")}


def test_fastify_plugins(project):
    app = project(
        {
            "app.ts": """
            import Fastify from "fastify";
            import books from "./books";
            const server = Fastify();
            server.register(books, { prefix: "/books" });
            """,
            "books.ts": """
            import type { FastifyInstance } from "fastify";
            async function show() {}
            async function add() {}
            export default async function books(f: FastifyInstance) {
              f.get("/:id", { schema: {} }, show);
              f.route({ method: ["POST", "PUT"], url: "/", handler: add });
            }
            """,
        }
    )
    assert app.routes() == {"GET /books/{id} show", "POST /books add", "PUT /books add"}


def test_nestjs_controllers(project):
    app = project(
        {
            "main.ts": """
            import { NestFactory } from "@nestjs/core";
            async function start() {
              const app = await NestFactory.create(Root);
              app.setGlobalPrefix("api");
            }
            """,
            "paths.ts": 'export enum Paths { Cats = "cats" }\n',
            "cats.ts": """
            import { Controller, Get, Post as Create } from "@nestjs/common";
            import { Paths } from "./paths";
            @Controller(Paths.Cats)
            export class Cats {
              @Get(":id")
              one() {}
              @Create()
              add() {}
              helper() {}
            }
            """,
        }
    )
    assert app.routes() == {"GET /api/cats/{id} Cats.one", "POST /api/cats Cats.add"}


def test_nextjs_files(project):
    app = project(
        {
            "src/app/api/users/[id]/route.ts": """
            import { NextResponse } from "next/server";
            export async function GET() {}
            export const DELETE = async () => {};
            """,
            "src/app/(shop)/cart/page.tsx": "export default function Cart() { return null }\n",
            "pages/api/docs/[...slug].ts": "export default function docs() {}\n",
            "pages/_app.tsx": "export default function App() {}\n",
        }
    )
    assert app.routes() == lines("""
        GET /api/users/{id} GET
        DELETE /api/users/{id} DELETE
        GET /cart Cart
        * /api/docs/{slug} docs
    """)


def test_spring_controllers_events_and_requests(project):
    app = project(
        {
            "z/Paths.java": 'package z;\npublic class Paths { public static final String API = "/api"; }\n',
            "z/PetApi.java": """
            package z;
            import org.springframework.web.bind.annotation.*;
            public interface PetApi {
                @RequestMapping(method = RequestMethod.DELETE, value = "/{id}")
                void remove(int id);
            }
            """,
            "z/Pets.java": """
            package z;
            import org.springframework.web.bind.annotation.*;
            import org.springframework.context.event.EventListener;
            @RestController
            @RequestMapping(Paths.API + "/pets")
            public class Pets implements PetApi {
                static final String ONE = "/{id:[0-9]+}";
                @GetMapping({"", "/all"}) public void list() { events.publishEvent(new Born()); }
                @GetMapping(ONE) public void list(int id) {}
                public void remove(int id) {}
                @EventListener public void on(Born event) {}
                @EventListener public void other(Paths event) {}
            }
            class Born {}
            """,
            "z/PetsTest.java": """
            package z;
            import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.*;
            class PetsTest {
                void removes() { mvc.perform(delete("/api/pets/{id}", 1)); }
            }
            """,
        }
    )
    assert {route.partition("(")[0] for route in app.routes()} == lines("""
        GET /api/pets Pets.list
        GET /api/pets/all Pets.list
        GET /api/pets/{id} Pets.list
        DELETE /api/pets/{id} Pets.remove
    """)
    assert "GET /api/pets/{id} Pets.list(int)" in app.routes()
    assert {edge.partition("(")[0] for edge in app.edges("spring")} == {
        "Pets.java:8 Pets.on",
        "PetsTest.java:4 Pets.remove",
    }


def test_gin_chi_and_net_http(project):
    app = project(
        {
            "go.mod": "module example.com/a\n\ngo 1.22\n",
            "main.go": """
            package main
            import (
                "net/http"
                "example.com/a/users"
                "github.com/gin-gonic/gin"
                "github.com/go-chi/chi/v5"
            )
            const base = "/api"
            type server struct{ mux *http.ServeMux }
            func (s *server) health(w http.ResponseWriter, r *http.Request) {}
            func (s *server) routes() { s.mux.HandleFunc("GET /health/{part}", s.health) }
            func admin() http.Handler {
                r := chi.NewRouter()
                r.Route("/jobs", func(r chi.Router) { r.With(auth).Post("/{id}", start) })
                return r
            }
            func start(w http.ResponseWriter, r *http.Request) {}
            func main() {
                g := gin.Default()
                v1 := g.Group(base + "/v1")
                users.Register(v1.Group("/users"))
                c := chi.NewRouter()
                c.Mount("/admin", admin())
                s := &server{mux: http.NewServeMux()}
                s.routes()
            }
            """,
            "users/users.go": """
            package users
            import "github.com/gin-gonic/gin"
            func Register(r *gin.RouterGroup) {
                for _, each := range []struct{ path string; run gin.HandlerFunc }{{"/:id", One}, {"", All}} {
                    r.GET(each.path, each.run)
                }
            }
            func One(c *gin.Context) {}
            func All(c *gin.Context) {}
            """,
        }
    )
    assert app.routes() == lines("""
        GET /api/v1/users/{id} One
        GET /api/v1/users All
        POST /admin/jobs/{id} start
        GET /health/{part} server.health
    """)


def test_axum(project):
    app = project(
        {
            "Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n[dependencies]\naxum = "0.8"\n',
            "src/main.rs": """
            use axum::{routing::get, Router};
            mod users;
            const API: &str = "/api";
            async fn home() {}
            fn main() {
                let app = Router::new().route("/", get(home)).nest(&format!("{API}/users"), users::routes()).layer(log());
            }
            """,
            "src/users.rs": """
            use axum::{routing, Router};
            pub fn routes() -> Router {
                Router::new().route("/{id}", routing::get(one).delete(remove))
            }
            async fn one() {}
            async fn remove() {}
            """,
        }
    )
    assert app.routes() == {"GET / home", "GET /api/users/{id} one", "DELETE /api/users/{id} remove"}


def test_aspnet_controllers_and_minimal_apis(project):
    app = project(
        {
            "Program.cs": """
            var app = WebApplication.CreateBuilder(args).Build();
            app.MapGroup("/v1").MapTodos();
            app.MapGet("/ping", () => "pong");
            """,
            "Todos.cs": """
            public static class Todos {
                public static RouteGroupBuilder MapTodos(this RouteGroupBuilder group) {
                    group.MapPut("/todos/{id:int}", Save);
                    return group;
                }
                static void Save(int id) {}
            }
            """,
            "Pets.cs": """
            using Microsoft.AspNetCore.Mvc;
            [Route("api/[controller]")]
            public abstract class Api : ControllerBase {}
            public class PetsController : Api {
                [HttpGet("{id}")] public int One(int id) => id;
                [HttpPost] [Route("/adopt")] public void Adopt() {}
            }
            """,
        }
    )
    assert {route.partition("(")[0] for route in app.routes()} == lines("""
        GET /ping GET_ping
        PUT /v1/todos/{id} Todos.Save
        GET /api/Pets/{id} PetsController.One
        POST /adopt PetsController.Adopt
    """)


def test_laravel_groups_and_resources(project):
    controller = (
        "<?php\nnamespace App;\nclass Kites {\n  function index() {}\n  function show() {}\n  function fly() {}\n}\n"
    )
    app = project(
        {
            "bootstrap/app.php": """
            <?php
            use Illuminate\\Foundation\\Application;
            return Application::configure()->withRouting(web: __DIR__.'/../routes/web.php', api: __DIR__.'/../routes/api.php');
            """,
            "app/Kites.php": controller,
            "routes/web.php": """
            <?php
            use App\\Kites;
            use Illuminate\\Support\\Facades\\Route;
            Route::prefix('admin')->name('admin.')->group(function () {
                Route::post('/fly/{kite?}', [Kites::class, 'fly'])->name('fly');
            });
            function link() { return route('admin.fly'); }
            Route::view('rules', 'pages.rules');
            Route::get('login', [Kites::class, 'fromALibrary']);
            """,
            "routes/api.php": "<?php\nuse App\\Kites;\nRoute::apiResource('kites', Kites::class)->only(['show']);\n",
        }
    )
    assert {route.partition("(")[0] for route in app.routes()} == {
        "POST /admin/fly/{kite} Kites.fly",
        "GET /rules -",
        "GET /login Kites",
        "GET /api/kites/{kite} Kites.show",
    }
    assert app.edges("laravel") == {"web.php:7 Kites.fly"}


def test_rails_resources_namespaces_and_members(project):
    app = project(
        {
            "config/routes.rb": """
            Rails.application.routes.draw do
              root "ponds#index"
              resources :ponds, only: %i[index show] do
                member { post :skim }
                resources :ducks, only: :create
              end
              namespace :admin do
                get "report" => "ponds#index"
              end
            end
            """,
            "app/controllers/ponds_controller.rb": "class PondsController\n  def index; end\n  def show; end\n  def skim; end\nend\n",
            "app/controllers/ducks_controller.rb": "class DucksController\n  def create; end\nend\n",
            "app/controllers/admin/ponds_controller.rb": "module Admin\n  class PondsController\n    def index; end\n  end\nend\n",
        }
    )
    assert app.routes() == lines("""
        GET / PondsController.index
        GET /ponds PondsController.index
        GET /ponds/{id} PondsController.show
        POST /ponds/{id}/skim PondsController.skim
        POST /ponds/{pond_id}/ducks DucksController.create
        GET /admin/report Admin.PondsController.index
    """)


def test_a_prefix_from_the_environment_has_its_default_or_is_unknown(project):
    made = project(
        {
            "app.js": """
                const express = require("express");
                const cors = require("cors");
                const app = express();
                const [kites, reels, lines] = [express.Router(), express.Router(), express.Router()];
                function show() {}
                for (const router of [kites, reels, lines]) router.get("/all", show);
                app.use(process.env.KITES || "/kites", kites);
                app.use(process.env.REELS, reels);
                app.use(cors(), lines);
                app.options("/any", cors());
                """,
            "site/settings.py": 'ROOT_URLCONF = "site.urls"\n',
            "site/urls.py": """
                import os
                from django.urls import path

                prefix = ""
                if below := os.environ.get("BELOW"):
                    prefix = f"{below}/"

                def home(request): ...

                urlpatterns = [path(f"{prefix}home/", home), path(os.getenv("ADMIN", "staff/"), home)]
                """,
        }
    )
    sure = {"GET /kites/all show", "GET /all show", "OPTIONS /any (library)", "* /home/ home", "* /staff/ home"}
    assert (made.routes(0.9), made.routes() - sure) == (sure, {"GET /{?}/all show"})
