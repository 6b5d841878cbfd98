"""The oracles that record a run of the tests, with the real PHPUnit, Xdebug and Ruby."""

import pytest

import edgewise
from support import edges, write

PHP = {
    "phpunit.xml": '<phpunit><testsuite name="all"><directory>tests</directory></testsuite></phpunit>',
    "Cart.php": """
        <?php
        touch('MARKER');
        class Bill { function __construct() {} function total() { return 1; } }
        class Cart extends Bill {
            function total() { return parent::total(); }
        }
        """,
    "tests/CartTest.php": """
        <?php
        require __DIR__ . '/../Cart.php';
        class CartTest extends PHPUnit\\Framework\\TestCase {
            function testTotal() {
                $cart = new Cart();
                $this->assertSame(1, $cart->total());
            }
        }
        """,
}
RUBY = {
    "lib/cart.rb": """
        File.write("MARKER", "")
        class Bill
          def total; 1; end
        end
        class Cart < Bill
          def self.total; 0; end
          def total
            super
          end
        end
        """,
    "test/test_cart.rb": """
        require "cart"
        cart = Cart.new
        cart.total
        """,
}


@pytest.mark.parametrize("files", [PHP, RUBY], ids=["php", "ruby"])
def test_a_run_is_the_oracle_and_needs_trust(files, tmp_path):
    marker = tmp_path / "marker"
    root = write(tmp_path / "shop", {path: text.replace("MARKER", str(marker)) for path, text in files.items()})
    with edgewise.open(root) as graph:
        graph.resolve()
        with pytest.raises(edgewise.EdgewiseError, match="--trust"):
            graph.accuracy()
    assert not marker.exists()
    with edgewise.open(root, trust=True) as graph:
        calls = next(each for each in graph.accuracy().results if (each.kind, each.by) == ("call", "all"))
    assert (calls.sites, calls.found, calls.precision) == (3, 3, 1)
    assert marker.exists()


def test_reads_and_writes(tmp_path):
    files = {
        "cart.php": """
            <?php
            class Cart { const MOST = 9; function __construct(public int $size) {} }
            class Bill { public $size; }
            function grow(Cart $cart) {
                $cart->size += Cart::MOST;
                return new Cart(size: 1);
            }
            """,
        "cart.rb": """
            class Cart
              attr_accessor :size
            end
            class Bill
              attr_accessor :size
            end
            cart = Cart.new
            cart.size = 1
            puts cart.size
            """,
    }
    with edgewise.open(write(tmp_path, files)) as graph:
        graph.index()
        found = [edge for edge in edges(graph) if edge.kind in ("read", "write") and edge.confidence >= 0.5]
    assert {f"{edge.line} {edge.kind} {edge.target}" for edge in found} == {
        "5 read cart.php::Cart.size",
        "5 write cart.php::Cart.size",
        "5 read cart.php::Cart.MOST",
        "6 write cart.php::Cart.size",
        "8 write cart.rb::Cart.size",
        "9 read cart.rb::Cart.size",
    }


def test_what_a_framework_may_supply_is_not_taken_for_a_namesake(tmp_path):
    files = {
        "db/schema.rb": 'create_table "stories" do |t|\n  t.string "title"\nend\n',
        "story.rb": """
            class Story < ActiveRecord::Base
              belongs_to :user
              def score; end
              def seen?(list)
                list.any? { user }
              end
            end
            """,
        "Post.php": """
            <?php
            trait Liked { static function boot() { static::deleting(); } }
            class Post extends Illuminate\\Model { use Liked; }
            class Observer { function deleting() {} }
            """,
        "page.rb": "class Page\n  def title; end\n  def user; end\nend\n",
        "show.rb": "".join(f"def {name}_of(story)\n  story.{name}\nend\n" for name in ("title", "user", "score")),
    }
    with edgewise.open(write(tmp_path, files)) as graph:
        graph.index()
        likely = [edge for edge in edges(graph) if edge.kind == "call" and edge.target_path and edge.confidence >= 0.5]
    assert [edge.target for edge in likely] == ["story.rb::Story.score"]
