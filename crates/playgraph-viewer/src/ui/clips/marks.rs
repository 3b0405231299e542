//! A lane each for a clip's events, markers, windows and curves, on which they are added, dragged and removed.

use eframe::egui::{
    Align2, Button, Color32, Pos2, Rangef, Rect, Response, Sense, Shape, Stroke, Ui, pos2, remap, vec2,
};
use playgraph_edit::{Place, Project, View, is_footstep, number, time};

use super::ClipsTab;
use super::scale::{LANE, NAMES_WIDTH, Scale, dragged};
use crate::ui::form::Form;
use crate::ui::{steady, text, theme};

const LISTS: [&str; 3] = ["events", "markers", "windows"];
const CURVE_LANE: f32 = 54.0;
const MOST_CURVES: usize = 3;
const HINT: &str = "Drag to move · right-click to remove · rename it under Marks";

fn curves<'a>(project: &'a Project, entry: &Place) -> Vec<View<'a>> {
    project.get(entry).map(|own| own.children_of("curves")).unwrap_or_default().into_iter().take(MOST_CURVES).collect()
}

pub fn height(project: &Project, entry: &Place) -> f32 {
    LISTS.len() as f32 * LANE + curves(project, entry).len() as f32 * CURVE_LANE
}

fn number_at(mark: &View, index: usize) -> Option<f64> {
    mark.item(index)?.number().filter(|number| number.is_finite())
}

fn diamond(scale: &Scale, at: Pos2, fill: Color32, edge: Color32) {
    let corners = [vec2(0.0, -6.0), vec2(5.0, 0.0), vec2(0.0, 6.0), vec2(-5.0, 0.0)].map(|corner| at + corner);
    scale.painter.add(Shape::convex_polygon(corners.into(), fill, Stroke::new(1.0, edge)));
}

/// One lane.
struct Lane<'a> {
    scale: &'a Scale,
    list: Place,
    rect: Rect,
    marks: Vec<View<'a>>,
}

impl Lane<'_> {
    /// Adds a mark among the others, in order of time.
    fn add(&self, form: &mut Form, seconds: f64, rest: String) {
        let (list, index) =
            (self.list.clone(), self.marks.iter().take_while(|mark| number_at(mark, 0) <= Some(seconds)).count());
        form.out
            .edit("adding a mark", move |edit, _| edit.insert(&list, index, &format!("({}, {rest})", time(seconds))));
    }

    fn removable(&self, form: &mut Form, handle: Response, mark: &View) {
        if handle.on_hover_text(HINT).secondary_clicked() {
            form.out.remove("removing a mark", &mark.place);
        }
    }
}

impl ClipsTab {
    pub(super) fn marks(&mut self, ui: &mut Ui, form: &mut Form, scale: &Scale, entry: &Place, tracks: &Response) {
        let (project, mut top) = (form.project, scale.rect.top() + 2.0 * LANE);
        let lists = LISTS.into_iter().map(|list| (entry.field(list), false));
        for (list, is_curve) in lists.chain(curves(project, entry).into_iter().map(|curve| (curve.place, true))) {
            let rect =
                Rect::from_x_y_ranges(scale.rect.x_range(), top..=top + if is_curve { CURVE_LANE } else { LANE });
            let (name, marks) = (
                list.name().unwrap_or_default().to_owned(),
                project.get(&list).map(|own| own.children()).unwrap_or_default(),
            );
            let (lane, left) = (Lane { scale, list, rect, marks }, rect.left() - NAMES_WIDTH);
            top = rect.bottom();
            scale.painter.hline(rect.x_range(), rect.top(), Stroke::new(1.0, theme::PANEL));
            text(
                ui.painter(),
                pos2(left, rect.center().y),
                Align2::LEFT_CENTER,
                &name,
                NAMES_WIDTH - 34.0,
                theme::FAINT,
            );
            let plus = ui.place(
                Rect::from_center_size(pos2(rect.left() - 17.0, rect.center().y), vec2(22.0, 18.0)),
                Button::new("+"),
            );
            let plus = form
                .out
                .name(format!("mark {name}"), plus)
                .on_hover_text("Add one at the playhead, or double-click its lane");
            let pointer = tracks.interact_pointer_pos().filter(|at| tracks.double_clicked() && rect.contains(*at));
            let added = pointer.map(|at| scale.seconds(at.x)).or(plus.clicked().then(|| scale.on_frame(self.seconds)));
            let rest = match &*name {
                _ if is_curve => self.curve(ui, form, &lane, pointer),
                "windows" => self.windows(ui, form, &lane, added),
                _ => self.moments(ui, form, &lane, &name),
            };
            if let Some(seconds) = added {
                lane.add(form, seconds, rest);
            }
        }
    }

    /// A lane of events or markers. Returns the RON that follows the time of a new one.
    fn moments(&mut self, ui: &Ui, form: &mut Form, lane: &Lane, list: &str) -> String {
        let (scale, y) = (lane.scale, lane.rect.center().y);
        let written =
            lane.marks.iter().filter_map(|mark| Some((number_at(mark, 0)?, mark.item(1)?.text()?, Some(mark))));
        // Detected footsteps are not in the file, and are drawn hollow.
        let detects = lane
            .list
            .parent()
            .and_then(|entry| form.project.get(&entry.field("footsteps")))
            .is_some_and(|own| own.word() == "true");
        let clip = self.clip.as_ref().and_then(|name| form.def.clips().get(name).ok()).filter(|_| detects);
        let found = clip
            .map(|clip| if list == "events" { Vec::from_iter(clip.events()) } else { clip.markers().collect() })
            .unwrap_or_default();
        let start = self.range(form.project, form.def).0;
        let mut all = Vec::from_iter(
            found
                .iter()
                .filter(|mark| is_footstep(mark.name))
                .map(|mark| (start + mark.seconds, mark.name, None))
                .chain(written),
        );
        all.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (index, &(seconds, name, mark)) in all.iter().enumerate() {
            let at = pos2(scale.x(seconds), y);
            diamond(
                scale,
                at,
                if mark.is_some() { theme::BLUE } else { theme::WELL },
                if mark.is_some() { theme::BLUE } else { theme::AMBER },
            );
            let room = all.get(index + 1).map_or(lane.rect.right(), |next| scale.x(next.0)) - at.x - 16.0;
            if room > 20.0 {
                text(&scale.painter, at + vec2(9.0, 0.0), Align2::LEFT_CENTER, name, room, theme::TEXT);
            }
            let Some((mark, handle)) =
                mark.and_then(|mark| Some((mark, scale.handle(ui, format!("drag {}", mark.place), seconds, y, form)?)))
            else {
                continue;
            };
            self.drag_time(form, scale, &handle, mark.place.item(0));
            lane.removable(form, handle, mark);
        }
        let is_left_due = all.iter().rfind(|mark| mark.0 <= self.seconds).is_none_or(|mark| mark.1 != "left");
        playgraph_edit::quoted(if list == "events" {
            "event"
        } else if is_left_due {
            "left"
        } else {
            "right"
        })
    }

    /// The playhead goes along, so that the pose shows where the mark is.
    fn drag_time(&mut self, form: &mut Form, scale: &Scale, handle: &Response, place: Place) {
        if let Some(seconds) = dragged(handle).map(|pointer| scale.seconds(pointer.x)) {
            form.out.set("moving a mark", place, time(seconds));
            self.seek(seconds);
        }
    }

    /// The lane of windows. Returns the RON that follows the start of a new one.
    fn windows(&mut self, ui: &Ui, form: &mut Form, lane: &Lane, added: Option<f64>) -> String {
        let (scale, y, (start, end)) = (lane.scale, lane.rect.center().y, self.range(form.project, form.def));
        for (window, from, to) in
            lane.marks.iter().filter_map(|mark| Some((mark, number_at(mark, 0)?, number_at(mark, 1)?)))
        {
            let name = window.item(2).and_then(|own| own.text()).unwrap_or_default();
            // One that ends before it starts spans a loop's seam.
            for (index, (left, right)) in
                (if from <= to { vec![(from, to)] } else { vec![(from, end), (start, to)] }).into_iter().enumerate()
            {
                let bar = Rect::from_x_y_ranges(scale.x(left)..=scale.x(right), y - 8.0..=y + 8.0).intersect(lane.rect);
                scale.painter.rect_filled(bar, 3, theme::of_name(name));
                text(
                    &scale.painter,
                    bar.left_center() + vec2(7.0, 0.0),
                    Align2::LEFT_CENTER,
                    name,
                    bar.width() - 9.0,
                    theme::BRIGHT,
                );
                let body = form.out.name(
                    format!("drag {}", window.place),
                    ui.interact(bar, ui.scope_id().with((&window.place, index)), Sense::click_and_drag()),
                );
                if let Some(pointer) = dragged(&body).filter(|_| from <= to) {
                    let grip = ui.data(|data| data.get_temp(body.id)).filter(|_| !body.drag_started());
                    let grip: f32 = grip.unwrap_or_else(|| {
                        ui.input(|input| input.pointer.press_origin()).unwrap_or(pointer).x - scale.x(from)
                    });
                    ui.data_mut(|data| data.insert_temp(body.id, grip));
                    let moved = scale.seconds(pointer.x - grip);
                    form.out.set("moving a mark", window.place.item(0), time(moved));
                    form.out.set("moving a mark", window.place.item(1), time(moved + to - from));
                    self.seek(moved);
                }
                lane.removable(form, body, window);
            }
            for (side, seconds) in [(0, from), (1, to)] {
                let Some(handle) = scale.handle(ui, format!("drag {}", window.place.item(side)), seconds, y, form)
                else {
                    continue;
                };
                scale.painter.vline(scale.x(seconds), y - 8.0..=y + 8.0, Stroke::new(2.5, theme::BLUE));
                self.drag_time(form, scale, &handle, window.place.item(side));
                lane.removable(form, handle, window);
            }
        }
        format!("{}, \"window\"", time(scale.on_frame(added.unwrap_or(0.0) + (0.2 * (end - start)).min(0.5))))
    }

    /// A curve's lane. Returns the value of a new key.
    fn curve(&mut self, ui: &Ui, form: &mut Form, lane: &Lane, pointer: Option<Pos2>) -> String {
        let keys = Vec::from_iter(
            lane.marks.iter().filter_map(|key| Some((key, number_at(key, 0)?, number_at(key, 1)? as f32))),
        );
        let (scale, id) = (lane.scale, ui.scope_id().with(&lane.list));
        let values =
            keys.iter().fold(Rangef::new(0.0, 1.0), |all, key| Rangef::new(all.min.min(key.2), all.max.max(key.2)));
        let values = steady(ui, id, values);
        let heights = Rangef::new(lane.rect.bottom() - 7.0, lane.rect.top() + 7.0);
        let points = Vec::from_iter(keys.iter().map(|key| pos2(scale.x(key.1), remap(key.2, values, heights))));
        let value = |y: f32| {
            let sticky = [0.0, 1.0].into_iter().find(|own| (remap(*own, values, heights) - y).abs() < 4.0);
            number(sticky.unwrap_or(remap(y, heights, values)).into(), 2)
        };
        for value in [values.min, values.max] {
            let at = pos2(lane.rect.right() - 4.0, remap(value, values, heights));
            text(&scale.painter, at, Align2::RIGHT_CENTER, &number(value.into(), 2), 60.0, theme::FAINT);
        }
        scale.painter.line(points.clone(), Stroke::new(1.5, theme::GREEN));
        for (index, (&(key, seconds, _), at)) in keys.iter().zip(points).enumerate() {
            scale.painter.circle_filled(at, 4.0, theme::BLUE);
            let Some(handle) = scale.handle(ui, format!("drag {}", key.place), seconds, at.y, form) else { continue };
            if let Some(pointer) = dragged(&handle) {
                // Keys have to stay in order.
                let frame = 1.0 / scale.frames_a_second;
                let earliest = index.checked_sub(1).map_or(0.0, |before| keys[before].1 + frame);
                let latest = keys.get(index + 1).map_or(f64::MAX, |next| next.1 - frame);
                let seconds =
                    if earliest <= latest { scale.seconds(pointer.x).clamp(earliest, latest) } else { seconds };
                form.out.set("moving a key", key.place.item(0), time(seconds));
                form.out.set("moving a key", key.place.item(1), value(pointer.y));
                self.seek(seconds);
            }
            lane.removable(form, handle, key);
        }
        pointer.map_or("1".into(), |at| value(at.y))
    }
}
