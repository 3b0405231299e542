//! Filling a batch on many threads.

use std::sync::atomic::{AtomicUsize, Ordering};

use playgraph::{BakeSettings, MapKind, Transform};
use playgraph_wgpu::{AnimatedInstance, Batch, GpuModel, Instance, LivePose};

use crate::host::host;
use crate::{baked, mannequin, posed};

fn on_threads(work: &(dyn Fn() + Sync)) {
    std::thread::scope(|scope| (0..3).for_each(|_| drop(scope.spawn(work))));
}

#[test]
fn uploading_all_gives_what_pushing_each_does() {
    let (Some(host), model) = (host(), mannequin()) else { return };
    let (set, map) = baked(&model, &BakeSettings::new(MapKind::Vertices));
    let mut batch = Batch::new(&GpuModel::baked(&host.device, &host.queue, &set, &map).unwrap());
    let (frame, characters) =
        (map.clip("run").unwrap().looped(0.2), ["kick", "talk"].map(|clip| posed(&model, clip, 0.4)));
    // They lie in three chunks, with empty ones between.
    let chosen = [(5, 1.0), (700, 0.0), (701, 0.5), (1999, 1.0)];
    let instance = |item: usize| Instance::new(Transform::from_translation([item as f32, 0.0, 0.0]));
    for (item, share) in chosen {
        batch.push_mixed(instance(item), frame, &characters[item / 1000], share).unwrap();
    }
    let positions = |all: Vec<Vec<crate::Seen>>| Vec::from_iter(all.iter().flatten().map(|seen| seen.position));
    let (wanted, items) = (positions(host.vertices(&mut batch)), Vec::from_iter(0..2000));
    let describe = |&item: &usize| {
        let &(_, share) = chosen.iter().find(|(own, _)| *own == item)?;
        Some(AnimatedInstance::mixed(instance(item), frame, &characters[item / 1000], share))
    };
    for spread in [on_threads, |_: &(dyn Fn() + Sync)| {}] {
        let mut batch = Batch::new(batch.model());
        assert_eq!(batch.upload_all(&host.queue, &items, describe, spread).unwrap(), 4);
        assert!(positions(host.uploaded_vertices(&batch, 4)) == wanted);
    }

    let short = |_: &usize| Some(AnimatedInstance::live(Instance::default(), LivePose::new(&[], &[])));
    assert!(batch.upload_all(&host.queue, &items, short, on_threads).unwrap_err().to_string().contains("another rig"));
    let calls = AtomicUsize::new(0);
    let fickle = |_: &usize| {
        (calls.fetch_add(1, Ordering::Relaxed) < 2000).then(|| AnimatedInstance::baked(Instance::default(), frame))
    };
    assert!(batch.upload_all(&host.queue, &items, fickle, on_threads).unwrap_err().to_string().contains("second time"));
    host.render([wgpu::TextureFormat::Rgba8Unorm], |pass| assert_eq!(batch.draw(pass, 0), 0));
    assert_eq!(batch.upload_all(&host.queue, &items, |_| None, on_threads).unwrap(), 0);
}
