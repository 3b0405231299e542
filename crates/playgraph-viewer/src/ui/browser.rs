//! Choosing a file to open, clips to add, or a name to save under.

use std::fs;
use std::path::{Path, PathBuf};

use eframe::egui::{Align, Button, Context, Id, Key, Layout, Modal, RichText, ScrollArea, TextEdit};

use super::{Out, Purpose, file_name, theme};
use crate::document::{has_extension, is_graph};

const KINDS: [&str; 8] = ["ron", "playgraph", "glb", "gltf", "vrm", "vrma", "fbx", "bvh"];

pub struct Browser {
    purpose: Purpose,
    folder: PathBuf,
    /// Folders first, each with whether it is a file.
    entries: Vec<(bool, PathBuf)>,
    /// A name in the folder, or any path.
    typed: String,
    pub error: Option<String>,
    /// The file that kept the last save from having its name.
    pub taken: Option<PathBuf>,
}

pub enum Choice {
    Open(PathBuf),
    Save { path: PathBuf, replaces: bool },
    AddClips(PathBuf),
    Cancel,
}

impl Browser {
    /// It starts in the folder of the file that is open.
    pub fn new(purpose: Purpose, near: Option<&Path>) -> Self {
        let folder = near.and_then(|file| Some(std::path::absolute(file).ok()?.parent()?.to_owned()));
        let typed = near
            .filter(|_| purpose == Purpose::Save)
            .map(|model| file_name(&model.with_extension("ron")))
            .unwrap_or_default();
        let mut browser =
            Self { purpose, folder: PathBuf::new(), entries: Vec::new(), typed, error: None, taken: None };
        browser.enter(&folder.filter(|folder| folder.is_dir()).unwrap_or_else(|| ".".into()));
        browser
    }

    fn enter(&mut self, folder: &Path) {
        let (folder, listing) =
            match playgraph_tooling::real_path(folder).and_then(|folder| Ok((folder.clone(), fs::read_dir(folder)?))) {
                Ok(found) => found,
                Err(error) => return self.error = Some(format!("cannot read {}: {error}", folder.display())),
            };
        let is_known = |path: &Path| {
            KINDS.iter().any(|kind| has_extension(path, kind)) && !(self.purpose == Purpose::AddClips && is_graph(path))
        };
        let paths = listing.flatten().map(|entry| entry.path()).filter(|path| !file_name(path).starts_with('.'));
        self.entries =
            paths.map(|path| (!path.is_dir(), path)).filter(|(is_file, path)| !is_file || is_known(path)).collect();
        self.entries.sort_by_cached_key(|(is_file, path)| (*is_file, file_name(path).to_lowercase()));
        self.entries.insert(0, (false, folder.join("..")));
        (self.folder, self.error) = (folder, None);
    }

    fn choose(&mut self, path: PathBuf) -> Option<Choice> {
        if self.purpose == Purpose::AddClips && path == self.folder {
            Some(Choice::AddClips(path))
        } else if path.is_dir() {
            self.enter(&path);
            self.typed = if self.purpose == Purpose::Save {
                self.typed.rsplit('/').next().unwrap_or_default().into()
            } else {
                String::new()
            };
            None
        } else if self.purpose != Purpose::Save {
            self.error = (!path.exists()).then(|| format!("there is no {}", path.display()));
            self.error.is_none().then_some(if self.purpose == Purpose::Open {
                Choice::Open(path)
            } else {
                Choice::AddClips(path)
            })
        } else if has_extension(&path, "ron") {
            Some(Choice::Save { path, replaces: false })
        } else {
            Some(Choice::Save { path: path.with_added_extension("ron"), replaces: false })
        }
    }

    pub fn show(&mut self, context: &Context, out: &mut Out) -> Option<Choice> {
        let (mut picked, mut replaced, mut is_cancelled) = (None, None, false);
        let modal =
            Modal::new(Id::unique("browser")).frame(theme::card(theme::LINE).fill(theme::PANEL)).show(context, |ui| {
                ui.set_width(520.0);
                let (title, verb) = match self.purpose {
                    Purpose::Open => ("Open a model or a graph", "Open"),
                    Purpose::Save => ("Save the graph", "Save"),
                    Purpose::AddClips if self.typed.is_empty() => {
                        ("Add the clips of a file or a folder", "Add this whole folder")
                    }
                    Purpose::AddClips => ("Add the clips of a file or a folder", "Add"),
                };
                ui.label(RichText::new(title).size(16.0).color(theme::BRIGHT));
                ui.label(RichText::new(self.folder.to_string_lossy()).color(theme::FAINT));
                ui.separator();
                ScrollArea::vertical().min_scrolled_height(300.0).max_height(300.0).auto_shrink(false).show(ui, |ui| {
                    ui.with_layout(Layout::top_down_justified(Align::Min), |ui| {
                        for (index, (is_file, path)) in self.entries.iter().enumerate() {
                            let name = if index == 0 { "..".to_owned() } else { file_name(path) };
                            let text = if *is_file {
                                RichText::new(&name)
                            } else {
                                RichText::new(format!("{name}/")).color(theme::BLUE)
                            };
                            let row = ui.add_enabled(
                                !(*is_file && self.purpose == Purpose::Save),
                                Button::selectable(false, text).truncate(),
                            );
                            if out.name(format!("file {name}"), row).clicked() {
                                picked = Some(path.clone());
                            }
                        }
                    });
                });
                ui.separator();
                let field = ui.add(
                    TextEdit::singleline(&mut self.typed).hint_text("a name or a path").desired_width(f32::INFINITY),
                );
                self.taken.take_if(|_| field.changed() || picked.is_some());
                let is_entered = ui.input(|input| input.key_pressed(Key::Enter));
                if ui.memory(|memory| memory.focused().is_none()) {
                    field.request_focus();
                }
                ui.horizontal(|ui| {
                    if out.name("confirm", ui.add(Button::new(verb).fill(theme::DEEP_BLUE))).clicked() || is_entered {
                        picked = Some(self.folder.join(self.typed.trim()));
                    }
                    let hint = "The old file is kept, with `.replaced1` after its name";
                    replaced = self
                        .taken
                        .clone()
                        .filter(|path| out.button(ui, "replace", format!("Replace {}", file_name(path)), hint));
                    is_cancelled = ui.button("Cancel").clicked();
                });
                if let Some(error) = &self.error {
                    out.name("refusal", ui.colored_label(theme::RED, error));
                }
            });
        if is_cancelled || modal.should_close() {
            return Some(Choice::Cancel);
        }
        replaced.map(|path| Choice::Save { path, replaces: true }).or_else(|| self.choose(picked?))
    }
}
