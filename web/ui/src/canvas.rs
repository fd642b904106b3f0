//! Drawing on canvases.

use std::{cell::RefCell, rc::Rc};

use gloo::render::{AnimationFrame, request_animation_frame};
use handwave_plots::{
    scroll::Image,
    tiles::{Tile, View},
};
use leptos::prelude::*;
use plotters::{
    coord::Shift,
    prelude::{DrawingArea, IntoDrawingArea},
};
use plotters_canvas::CanvasBackend;
use wasm_bindgen::{Clamped, JsCast};
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement, ImageData};

/// Gives the canvas this size and nothing on it.
fn blank(canvas: &HtmlCanvasElement, width: u32, height: u32) -> Option<CanvasRenderingContext2d> {
    let context: CanvasRenderingContext2d = canvas.get_context("2d").ok()??.unchecked_into();
    if (canvas.width(), canvas.height()) != (width, height) {
        canvas.set_width(width);
        canvas.set_height(height);
    }
    context.clear_rect(0.0, 0.0, width.into(), height.into());
    Some(context)
}

/// One canvas pixel for each of the image's. The browser scales it, which costs the page nothing.
pub fn show(canvas: &HtmlCanvasElement, image: &Image) -> Option<()> {
    let pixels = ImageData::new_with_u8_clamped_array(Clamped(&image.pixels), image.width as u32).ok()?;
    blank(canvas, image.width as u32, image.height as u32)?.put_image_data(&pixels, 0.0, 0.0).ok()
}

/// A cleared area at the screen's own resolution, and a line width to suit it.
pub fn plot_area(canvas: &HtmlCanvasElement) -> Option<(DrawingArea<CanvasBackend, Shift>, u32)> {
    let scale = window().device_pixel_ratio().clamp(1.0, 2.0);
    let [width, height] = [canvas.client_width(), canvas.client_height()].map(|size| (f64::from(size) * scale) as u32);
    blank(canvas, width, height)?.set_line_join("round");
    Some((CanvasBackend::with_canvas_object(canvas.clone())?.into_drawing_area(), (2.0 * scale) as u32))
}

/// Calls `draw` before every frame, for as long as the calling component is shown.
pub fn every_frame(draw: impl FnMut() + 'static) {
    type Pending = StoredValue<Option<AnimationFrame>, LocalStorage>;
    fn next(pending: Pending, draw: Rc<RefCell<dyn FnMut()>>) {
        pending.try_set_value(Some(request_animation_frame(move |_| {
            draw.borrow_mut()();
            next(pending, draw);
        })));
    }
    next(StoredValue::new_local(None), Rc::new(RefCell::new(draw)));
}

/// A tile, over its whole length.
pub fn view_of(tile: &Tile) -> View {
    let mut view = View::new(tile.secs(), tile.place.columns);
    view.draw(tile);
    view
}
