use botchart::{BotId, Crowd, Entity, Event, Spawn, Value};
use botchart_tests::rig::machine;
use serde_json::json;

/// Wolves with the entities 1, 2, 3 and so on. `heard` has a digit for each howl: its sender's `number`.
struct Pack {
    crowd: Crowd,
    wolves: Vec<BotId>,
}

impl Pack {
    /// Spawns wolves in this order, each with its entity and its group.
    fn new(wolves: &[(u64, &str)]) -> Pack {
        let machine = machine(json!({
            "vars": {
                "pack": { "type": "text", "role": "param", "group": true }, "number": { "type": "int", "role": "param" },
                "age": { "type": "int", "published": true }, "friend": { "type": "entity", "role": "input" },
                "heard": { "type": "int" }, "caller": { "type": "entity" }, "friends_age": { "type": "int" }
            },
            "peers": { "age": "int" },
            "events": { "howl": { "number": "int" }, "call": {}, "call_all": {}, "call_later": {}, "hush": {} },
            "root": { "tick": ["age += 1", "friends_age = exists(friend) ? friend.age : friend.age - 1"], "transitions": [
                { "on": "howl", "do": ["heard = heard * 10 + event.number", "caller = event.sender"] },
                { "on": "call", "do": ["send('howl', number: number) to friend"] },
                { "on": "call_all", "do": ["send('howl', number: number) to pack"] },
                { "on": "call_later", "do": ["send('howl', number: number) to friend after 0.5 as 'late'"] },
                { "on": "hush", "do": ["cancel('late')"] }
            ] }
        }));
        let mut crowd = Crowd::new(&machine, &Default::default(), 0).unwrap();
        let mut ids = std::collections::BTreeMap::new();
        for &(entity, pack) in wolves {
            let spawn = Spawn::new()
                .entity(Entity::new(entity))
                .set_named("pack", pack.into())
                .set_named("number", Value::Int(entity as i32));
            ids.insert(
                entity,
                crowd.spawn(&mut (), &spawn.set_named("friend", Entity::new(1).into())).unwrap(),
            );
        }
        Pack { crowd, wolves: ids.into_values().collect() }
    }

    fn send(&mut self, entity: usize, event: &str) -> &mut Pack {
        let event =
            if event == "howl" { Event::new(event).with("number", 9) } else { Event::new(event) };
        self.crowd.send(self.wolves[entity - 1], &event).unwrap();
        self
    }

    fn ticks(&mut self, count: u32) -> &mut Pack {
        (0..count).for_each(|_| self.crowd.tick(&mut (), 0.1));
        self
    }

    fn all<T: botchart::Data>(&self, name: &str) -> Vec<T> {
        self.wolves
            .iter()
            .filter_map(|&wolf| self.crowd.get(wolf, self.crowd.machine().var(name).unwrap()).ok())
            .collect()
    }
}

const GREYS: [(u64, &str); 3] = [(1, "grey"), (2, "grey"), (3, "grey")];

#[test]
fn a_message_arrives_on_the_next_tick_with_its_fields_and_sender() {
    let mut pack = Pack::new(&GREYS);
    assert_eq!(pack.send(3, "call").ticks(1).all::<i32>("heard"), [0, 0, 0]);
    assert_eq!(pack.ticks(1).all::<i32>("heard"), [3, 0, 0]);
    assert_eq!(pack.all::<Entity>("caller"), [Entity::new(3), Entity::NONE, Entity::NONE]);
}

#[test]
fn a_group_is_all_others_with_that_value() {
    let mut pack = Pack::new(&[(1, "grey"), (2, "red"), (3, "grey"), (4, "grey")]);
    assert_eq!(pack.send(3, "call_all").ticks(3).all::<i32>("heard"), [3, 0, 0, 3]);
}

#[test]
fn messages_come_after_the_games_events_and_by_their_senders() {
    for order in [[0, 1, 2], [2, 1, 0], [1, 2, 0]] {
        let mut pack = Pack::new(&order.map(|index| GREYS[index]));
        assert_eq!(
            pack.send(3, "call")
                .send(2, "call")
                .ticks(1)
                .send(1, "howl")
                .ticks(1)
                .all::<i32>("heard")[0],
            923
        );
    }
}

#[test]
fn a_delayed_message_can_be_taken_back() {
    let mut pack = Pack::new(&GREYS);
    assert_eq!(
        pack.send(2, "call_later")
            .send(3, "call_later")
            .ticks(3)
            .send(2, "hush")
            .ticks(3)
            .all::<i32>("heard")[0],
        0
    );
    assert_eq!(pack.ticks(1).all::<i32>("heard")[0], 3);
    assert_eq!(pack.ticks(9).all::<i32>("heard")[0], 3);
}

#[test]
fn others_are_read_as_of_the_previous_tick() {
    for order in [[0, 1, 2], [2, 1, 0]] {
        assert_eq!(
            Pack::new(&order.map(|index| GREYS[index])).ticks(5).all::<i32>("friends_age"),
            [4, 4, 4]
        );
    }
}

#[test]
fn a_bot_that_is_gone_gets_nothing_and_reads_as_the_default() {
    let mut pack = Pack::new(&GREYS);
    let gone = pack.send(2, "call").send(3, "call_later").ticks(1).wolves[0];
    pack.crowd.remove(&mut (), gone).unwrap();
    pack.wolves[0] = pack.crowd.spawn(&mut (), &Spawn::new().entity(Entity::new(7))).unwrap();
    assert_eq!(pack.send(2, "call").ticks(9).all::<i32>("heard"), [0, 0, 0]);
    assert_eq!(pack.all::<i32>("friends_age"), [-1, -1, -1]);
    assert!(pack.crowd.faults().is_empty() && pack.crowd.send(gone, &Event::new("call")).is_err());
}

#[test]
fn a_sub_machine_cancels_only_its_own_messages() {
    let timer = json!({ "vars": { "quits": { "type": "bool", "role": "param" } }, "events": { "ring": {} }, "root": {
        "enter": ["send('ring') after 0.5 as 'bell'"],
        "transitions": [{ "when": "quits", "do": ["cancel('bell')"] }]
    } });
    let both = json!({ "events": { "ring": {} }, "root": { "kind": "parallel", "transitions": [{ "on": "ring", "do": ["rang()"] }], "states": [
        { "name": "left", "machine": "timer.json", "params": { "quits": true } }, { "name": "right", "machine": "timer.json" }
    ] } });
    let machine =
        botchart_tests::rig::load_files(&[("main.json", both), ("timer.json", timer)]).unwrap();
    botchart_tests::rig::Rig::of(&machine, 0).ticks(10).did("rang");
}

/// Spawns the entities in this order, each with the next as its friend, and returns what each has read of that by then.
fn first_looks(crowd: &mut Crowd, order: [u64; 3]) -> [i32; 3] {
    let mut looks = [0; 3];
    for entity in order {
        let friend = Entity::new(entity + 1);
        let spawn = Spawn::new().entity(Entity::new(entity)).set_named("friend", friend.into());
        let bot = crowd.spawn(&mut (), &spawn).unwrap();
        looks[entity as usize % 10] = crowd.get(bot, crowd.machine().var("look").unwrap()).unwrap();
    }
    looks
}

#[test]
fn a_spawn_sees_only_the_bots_of_the_previous_tick() {
    let machine = machine(json!({
        "vars": { "age": { "type": "int", "published": true }, "friend": { "type": "entity", "role": "input" }, "look": { "type": "int" } },
        "peers": { "age": "int" },
        "root": { "enter": ["age = 5", "look = exists(friend) && exists(self) ? friend.age : friend.age - 1"], "tick": ["age += 1"] }
    }));
    let empty = || Crowd::new(&machine, &Default::default(), 0).unwrap();
    let through_snapshot = |crowd: &Crowd| {
        let mut restored = empty();
        restored.restore(&mut (), &crowd.snapshot()).unwrap();
        restored
    };
    for order in [[0, 1, 2], [2, 1, 0], [1, 2, 0]] {
        let mut crowd = empty();
        crowd.spawn(&mut (), &Spawn::new().entity(Entity::new(13))).unwrap();
        crowd.tick(&mut (), 0.0);
        crowd.spawn(&mut (), &Spawn::new().entity(Entity::new(23))).unwrap();
        let mut reloaded = crowd.clone();
        reloaded.reload(&mut (), &machine).unwrap();
        for mut crowd in [through_snapshot(&crowd), reloaded, crowd] {
            assert_eq!(first_looks(&mut crowd, order.map(|index| 10 + index)), [-1, -1, 6]);
            assert_eq!(first_looks(&mut crowd, order.map(|index| 20 + index)), [-1, -1, -1]);
        }
    }
}

#[test]
fn the_game_can_name_an_events_sender() {
    let mut pack = Pack::new(&GREYS);
    pack.crowd.send(pack.wolves[0], &Event::new("howl").sent_by(Entity::new(3))).unwrap();
    let caller = pack.ticks(1).all::<Entity>("caller")[0];
    assert_eq!(pack.crowd.bot_of(caller), Some(pack.wolves[2]));
}

#[test]
fn the_hash_tells_crowds_apart_that_differ_only_in_what_was_published() {
    let machine = machine(json!({
        "vars": { "age": { "type": "int", "published": true }, "friend": { "type": "entity", "role": "input" }, "look": { "type": "int" } },
        "peers": { "age": "int" },
        "root": { "tick": ["look = friend.age"] }
    }));
    let age = machine.var("age").unwrap();
    let hashes = [1, 2].map(|published| {
        let mut crowd = Crowd::new(&machine, &Default::default(), 0).unwrap();
        let bot = crowd.spawn(&mut (), &Spawn::new().set(age, published)).unwrap();
        crowd.tick(&mut (), 0.1);
        crowd.set(bot, age, 3).unwrap();
        crowd.hash()
    });
    assert_ne!(hashes[0], hashes[1]);
}
