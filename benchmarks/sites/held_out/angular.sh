#!/bin/bash
# Angular Material (real widgets, generated pages): nested overlay menus, table rows behind a paginator, lazy tabs and a select, all without anchors. Start: /
set -euo pipefail; here=$(dirname "$(realpath "$0")"); mkdir -p "$2"; cd "$2"
case $1 in
build)
  echo '{}' > package.json
  npm i --no-audit --no-fund --before 2025-01-01 @angular/{core,common,compiler,platform-browser,router,forms,animations,cdk,material}@18.2.13 rxjs@7.8.1 zone.js@0.14.10 esbuild@0.24.0
  node -e 'console.log(JSON.stringify({reports: {sales: ["daily", "weekly", "yearly"], stock: ["low", "late", "lost"]},
    orders: Array.from({length: 27}, (_, i) => 4100 + 7 * i), depots: ["north", "south", "harbour"]}))' > data.json
  cat > app.ts <<'TS'
import "zone.js";
import "@angular/compiler";
import {CommonModule} from "@angular/common";
import {Component, inject} from "@angular/core";
import {bootstrapApplication} from "@angular/platform-browser";
import {provideAnimations} from "@angular/platform-browser/animations";
import {provideRouter, Router, RouterModule} from "@angular/router";
import {MatButtonModule} from "@angular/material/button";
import {MatMenuModule} from "@angular/material/menu";
import {MatPaginatorModule} from "@angular/material/paginator";
import {MatSelectModule} from "@angular/material/select";
import {MatTableModule} from "@angular/material/table";
import {MatTabsModule} from "@angular/material/tabs";
import data from "./data.json";
const imports = [CommonModule, RouterModule, MatButtonModule, MatMenuModule, MatPaginatorModule, MatSelectModule, MatTableModule, MatTabsModule];
const view = (name, template) => Component({selector: `app-${name}`, standalone: true, imports, template})(class { data = data; router = inject(Router); first = 0; });
const shell = view("root", `<button mat-button routerLink="/orders">Orders</button><button mat-button [matMenuTriggerFor]="top">Reports</button>
  <mat-menu #top>@for (group of data.reports | keyvalue; track group.key) {
    <button mat-menu-item [matMenuTriggerFor]="sub">{{group.key}}</button>
    <mat-menu #sub>@for (name of group.value; track name) {<button mat-menu-item [routerLink]="['/reports', group.key, name]">{{name}}</button>}</mat-menu>}</mat-menu>
  <mat-form-field><mat-label>Depot</mat-label><mat-select (selectionChange)="router.navigate(['/depots', $event.value])">
    @for (depot of data.depots; track depot) {<mat-option [value]="depot">{{depot}}</mat-option>}</mat-select></mat-form-field><router-outlet />`);
const orders = view("orders", `<table mat-table [dataSource]="data.orders | slice:first:first + 10">
  <ng-container matColumnDef="id"><td mat-cell *matCellDef="let id">Order {{id}}</td></ng-container>
  <tr mat-row *matRowDef="let id; columns: ['id']" (click)="router.navigate(['/orders', id])"></tr></table>
  <mat-paginator [length]="data.orders.length" pageSize="10" (page)="first = $event.pageIndex * 10" />`);
const order = view("order", `<mat-tab-group><mat-tab label="Summary">{{router.url}}</mat-tab>
  <mat-tab label="Billing"><ng-template matTabContent><button mat-button routerLink="invoice">Invoice</button></ng-template></mat-tab></mat-tab-group>`);
const leaf = view("leaf", "<h1>{{router.url}}</h1>");
const routes = [...["", "orders/:id/invoice", "reports/:group/:name", "depots/:name"].map(path => ({path, component: leaf})),
  {path: "orders", component: orders}, {path: "orders/:id", component: order}, {path: "**", component: view("missing", "<h1>Page not found</h1>")}];
bootstrapApplication(shell, {providers: [provideRouter(routes), provideAnimations()]});
TS
  npx esbuild app.ts --bundle --minify --target=es2022 --supported:async-await=false --outfile=dist/app.js
  cp node_modules/@angular/material/prebuilt-themes/azure-blue.css dist/theme.css
  echo '<!doctype html><meta charset="utf-8"><base href="/"><link rel="stylesheet" href="theme.css"><app-root></app-root><script src="app.js"></script>' > dist/index.html ;;
serve) cd dist; exec python3 "$(find "$here/.." -name catch_all.py -print -quit)" "$3" ;;
truth) node -e 'const {reports, orders, depots} = require("./data.json");
    console.log("/orders");
    for (const group in reports) for (const name of reports[group]) console.log(`/reports/${group}/${name}`);
    for (const id of orders) console.log(`/orders/${id}\n/orders/${id}/invoice`);
    for (const depot of depots) console.log(`/depots/${depot}`)' ;;
esac
