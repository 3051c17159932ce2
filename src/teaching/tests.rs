use super::detectors::{DijkstraScholten, FourCounter, IdlePoll, OneWave, Safra};
use super::*;
use crate::testing::system;

const MOST_STATES: usize = 3_000_000;
const SMALL_SYSTEMS: [&str; 4] = [
    "pbes nu A = B && C; nu B = C; nu C = A; init A;",
    "pbes nu A = B && A; nu B = C; nu C = false; init A;",
    "pbes mu A = B; nu B = B && C; mu C = C || D; nu D = D; init A;",
    "pbes nu A = B || C; mu B = B && C; mu C = D; mu D = true; init B;",
];

fn is_sound<D: Detector>() {
    for text in SMALL_SYSTEMS {
        let system = system(text);
        for lesson in [
            Lesson::new(&system, 3).unwrap(),
            Lesson::new(&system, 3).unwrap().with_capacity(1),
            Lesson::new(&system, 2).unwrap().with_capacity(1),
        ] {
            assert!(
                matches!(lesson.explore::<D>(MOST_STATES), Finding::Sound(_)),
                "{text}: {:?}",
                lesson.explore::<D>(MOST_STATES)
            );
        }
    }
}

#[test]
fn no_schedule_breaks_the_production_detector() {
    is_sound::<FourCounter>();
}

#[test]
fn no_schedule_breaks_the_other_sound_detectors() {
    is_sound::<Safra>();
    is_sound::<DijkstraScholten>();
}

fn is_caught<D: Detector>() {
    let system = example();
    let lesson = Lesson::new(&system, 3).unwrap();
    let Finding::Broken(Violation::EarlyTermination, schedule) = lesson.explore::<D>(MOST_STATES)
    else {
        panic!("not caught")
    };
    let replayed = Story::tell::<D>(&lesson, &schedule.to_string().parse().unwrap()).unwrap();
    assert_eq!(replayed.violation, Some(Violation::EarlyTermination));
    let shortened = lesson.hunt::<D>(0..5000).unwrap();
    let Finding::Broken(violation, found) = shortened.finding else { panic!("not found") };
    assert!((schedule.steps()..=shortened.original_length).contains(&found.steps()));
    assert_eq!(Story::tell::<D>(&lesson, &found).unwrap().violation, Some(violation));
    assert!(
        lesson
            .replay::<D>(&lesson.to_wrong_verdict::<D>(Schedule::default()))
            .unwrap()
            .contains("WRONG VERDICT: false")
    );
}

#[test]
fn both_mistakes_are_caught_and_replayed() {
    is_caught::<IdlePoll>();
    is_caught::<OneWave>();
}

/// Never announces; it may pass a token round for ever.
#[derive(Clone, Hash)]
struct Mute<const CIRCLES: bool> {
    next: usize,
    has_token: bool,
}

impl<const CIRCLES: bool> Detector for Mute<CIRCLES> {
    type Signal = u8;

    fn new(node: usize, nodes: usize) -> Self {
        Mute { next: (node + 1) % nodes, has_token: CIRCLES && node == 0 }
    }

    fn on_signal(&mut self, _: u8, _: &mut Port<u8>) {
        self.has_token = true;
    }

    fn on_idle(&mut self, port: &mut Port<u8>) {
        if std::mem::take(&mut self.has_token) {
            port.send(self.next, 0);
        }
    }
}

#[test]
fn finds_deadlock_and_fair_livelock_and_admits_its_bound() {
    let (needs_detection, needs_none) = (system(SMALL_SYSTEMS[0]), system(SMALL_SYSTEMS[1]));
    let lesson = Lesson::new(&needs_detection, 3).unwrap();
    assert!(matches!(
        lesson.explore::<Mute<false>>(MOST_STATES),
        Finding::Broken(Violation::Deadlock, _)
    ));
    assert!(matches!(
        lesson.explore::<Mute<true>>(MOST_STATES),
        Finding::Broken(Violation::Livelock { cycle: 3 }, _)
    ));
    assert!(matches!(lesson.explore::<FourCounter>(10), Finding::Unknown(_)));
    // Here the token can circle only by holding back a message.
    assert!(matches!(
        Lesson::new(&needs_none, 3).unwrap().explore::<Mute<true>>(MOST_STATES),
        Finding::Sound(_)
    ));
}
