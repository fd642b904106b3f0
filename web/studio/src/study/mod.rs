use leptos::prelude::*;
pub fn seat(_: handwave_ui::Notices) -> Option<handwave_store::Remote> {
    None
}
pub fn honour_withdrawals(_: handwave_ui::Ledger, _: handwave_ui::Shelf) {}
#[component]
pub fn StudyPage() -> impl IntoView {}
#[component]
pub fn ShareButton(name: String) -> impl IntoView {
    drop(name)
}
